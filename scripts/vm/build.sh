#!/bin/bash
# usage: build.sh SUITE DIR   Makes DIR/{root.img,vmlinuz,initrd}: that Debian release with systemd, logind,
# polkit and git, this machine's Node, and an ordinary user, `dev`. Needs root.
set -euo pipefail
suite=$1 dir=$2 root=$2/root
own=$(. /etc/os-release && echo "$VERSION_CODENAME")
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $own" | sed -n 1p)
[ -n "$mirror" ] || { echo "apt knows no Debian mirror for $own. Run apt-get update." >&2; exit 1; }

mkdir -p "$dir"
mmdebstrap --quiet --variant=essential \
  --include=systemd-sysv,udev,dbus,dbus-user-session,libpam-systemd,polkitd,login,passwd,procps,kmod \
  --include=libstdc++6,tzdata,git,initramfs-tools,linux-image-amd64 \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' --dpkgopt=force-confold \
  --essential-hook='cd "$1/etc" && mkdir -p initramfs-tools/conf.d && echo MODULES=list >initramfs-tools/conf.d/small &&
    printf "%s\n" virtio_pci virtio_blk ext4 crc32c_generic >initramfs-tools/modules' \
  --customize-hook='chroot "$1" useradd --create-home --shell /bin/bash dev' \
  "$suite" "$root" "$mirror"

install "$(command -v node)" "$root/usr/local/bin/node"
echo guest >"$root/etc/hostname"
echo '127.0.0.1 localhost guest' >"$root/etc/hosts"
install -D -m 644 /dev/stdin "$root/etc/systemd/system/control.service" <<'UNIT'
[Unit]
Description=A root shell on the second serial port, outside any login session
After=systemd-logind.service systemd-user-sessions.service
[Service]
ExecStart=/bin/sh -c 'stty raw -echo; echo "@@ booted"; cat | /bin/bash'
StandardInput=tty
TTYPath=/dev/ttyS1
[Install]
WantedBy=multi-user.target
UNIT
# Starting getty@tty1 logs `dev` in at the machine, and stopping it logs them out.
install -D -m 644 /dev/stdin "$root/etc/systemd/system/getty@tty1.service.d/autologin.conf" <<'UNIT'
[Service]
ExecStart=
ExecStart=-/sbin/agetty --autologin dev --noclear %I linux
UNIT
systemctl -q --root="$root" enable control.service
systemctl -q --root="$root" disable getty@.service
systemctl -q --root="$root" mask serial-getty@ttyS0.service getty-static.service

cp "$root"/boot/vmlinuz-* "$dir/vmlinuz"
cp "$root"/boot/initrd.img-* "$dir/initrd"
mke2fs -q -F -t ext4 -d "$root" "$dir/root.new" 3G
mv "$dir/root.new" "$dir/root.img"
rm -rf --one-file-system "$root"
