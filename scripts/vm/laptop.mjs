// 0x40045564 and 0x4004556d enable switches and the lid's, 0x5501 creates the device, and each event ends with a sync.
const LID = `
  open my $device, "+<", "/dev/uinput" or die $!;
  ioctl $device, 0x40045564, 5; ioctl $device, 0x4004556d, 0;
  syswrite $device, pack "a1116", "Lid"; ioctl $device, 0x5501, 0 or die $!;
  open my $moves, "+<", "/run/lid" or die $!;
  syswrite $device, pack "x16 S S l x24", 5, 0, $_ while <$moves>;`;

/** Gives the guest a lid that logind sees, through uinput, and a battery that is only files. It is open and plugged in. */
export const BECOME_LAPTOP = `
  [ ! -e /run/lid ] || exit 0
  modprobe uinput; mkfifo /run/lid
  echo '${LID}' >/run/lid.pl; systemd-run -q perl /run/lid.pl
  mkdir -p /run/power/BAT0; echo 80 >/run/power/BAT0/capacity; echo Charging >/run/power/BAT0/status
  mount --bind /run/power /sys/class/power_supply
  until journalctl -b -u systemd-logind | grep -q 'Watching.*(Lid)'; do sleep 0.5; done`;

export const CLOSE_LID = 'echo 1 >/run/lid';
export const OPEN_LID = 'echo 0 >/run/lid';
export const UNPLUG = 'echo Discharging >/run/power/BAT0/status';
export const PLUG_IN = 'echo Charging >/run/power/BAT0/status';

/** As a desktop's Suspend button asks for it. polkit would refuse a process outside the user's manager. */
export const SUSPEND = `setpriv --reuid dev --regid dev --init-groups env XDG_RUNTIME_DIR=/run/user/$(id -u dev) \\
  systemd-run --user --quiet --wait --pipe busctl call org.freedesktop.login1 /org/freedesktop/login1 org.freedesktop.login1.Manager Suspend b false`;

/** Notes each suspend and resume, and sets the test's own alarm, so that the guest never sleeps for good. */
export const WATCH_SLEEP = `
  install -D /dev/stdin /usr/lib/systemd/system-sleep/test <<'END'
#!/bin/sh
date +%s%3N >/run/sleep-$1
[ $1 = pre ] || exit 0
left=$(($(cat /run/wake-at || echo 0) - $(date +%s)))
echo 0 >/sys/class/rtc/rtc0/wakealarm; echo +$((left > 10 ? left : 10)) >/sys/class/rtc/rtc0/wakealarm
END`;

/**
 * Runs `cause` and waits for one suspend. Unless something else does, the test ends that at `wakeAt`, or after ten
 * seconds if that has passed. Both times are NaN if there was no suspend.
 */
export async function sleepOnce(guest, cause, wakeAt = 0, afterwards = '') {
  const times = await guest.root(`
    rm -f /run/sleep-pre /run/sleep-post; echo ${Math.ceil(wakeAt / 1000)} >/run/wake-at
    ${cause}
    for _ in $(seq 400); do [ ! -s /run/sleep-post ] || break; sleep 1; done
    ${afterwards}
    cat /run/sleep-pre /run/sleep-post 2>/dev/null || true`);
  const [slept, woke] = times.split('\n').map((line) => Number.parseInt(line, 10));
  return { slept, woke: Number(woke) };
}
