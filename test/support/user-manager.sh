#!/bin/bash
# A real `systemd --user` for the HOME and XDG_RUNTIME_DIR of the environment.
# usage: user-manager.sh up|kill CGROUP
set -euo pipefail
cgroup=$2
case $1 in
up)
  mkdir -p "$cgroup"
  # A manager adopts every process of the cgroup it starts in, so it gets one of its own.
  echo $$ >"$cgroup/cgroup.procs"
  user=()
  [ "$(id -u)" = 0 ] || user=(--map-current-user --keep-caps)
  # The private /run hides the machine's own logind and buses.
  exec unshare "${user[@]}" --mount --cgroup sh -ec '
    mount -t tmpfs tmpfs /run
    mkdir -p /run/systemd/system
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    exec /lib/systemd/systemd --user'
  ;;
kill)
  [ -d "$cgroup" ] || exit 0
  echo 1 >"$cgroup/cgroup.kill"
  while grep -q 'populated 1' "$cgroup/cgroup.events"; do sleep 0.02; done
  find "$cgroup" -depth -type d -exec rmdir {} +
  chmod -R u+rwx "$XDG_RUNTIME_DIR"
  find "$XDG_RUNTIME_DIR" -mindepth 1 -delete
  ;;
esac
