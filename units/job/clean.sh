# shellcheck shell=sh disable=SC2034,SC2154
# Removing a job's permissions, secrets, timer, lock and alarm.

drop_permissions() {
  # A .tmp file is one that its writer was killed over.
  rm -f "$dir/permissions.json" "$dir"/.permissions.json.*.tmp
  shown=$(cat "$dir/rules-path" 2>/dev/null) || return 0
  rm -f -- "$shown" "${shown%/*}/.${shown##*/}".*.tmp "$dir/rules-path"
}

disarm() {
  # What launchd boots out may linger, so its processes are ended here, where they can be waited for.
  if [ "$scheduler" = systemd ]; then systemctl --user stop "$unit.timer" "$unit.service" "$unit-awake.service"; fi
  if alive ticking; then
    kill "$pid"
    await_exit stepping
    await_exit ticking
  fi
  end stepping
  clean
}

# Does not return.
clean() {
  drop_permissions
  # A parked task gives up only its timer and lock. The job ahead of it arms it again.
  if [ -e "$dir/final" ] || [ ! -e "$dir/parked" ]; then
    if held=$(cat "$dir/secrets-path" 2>/dev/null); then rm -f -- "$held" "${held%/*}/.${held##*/}".*.tmp; fi
    rm -f "$dir/secrets-path" "$dir/env.json" "$dir"/.env.json.*.tmp
  fi
  case $scheduler in
  systemd)
    # Stopping the timer waits for the very service that this runs in. The other must be gone before its file is.
    systemctl --user --no-block stop "$unit.timer"
    systemctl --user stop "$unit-awake.service"
    rm -f "$units/timers.target.wants/$unit.timer" "$units/$unit.timer" "$units/$unit-awake.service" \
      "$units/$unit.service"
    systemctl --user daemon-reload
    systemctl --user reset-failed "$unit.service" "$unit-awake.service"
    ;;
  launchd)
    rm -f "$units/overtime.$id.awake.plist" "$units/overtime.$id.plist"
    launchctl bootout "gui/$(id -u)/overtime.$id.awake"
    ;;
  esac 2>/dev/null
  end held
  drop_alarm
  for name in held again stepping ticking failures times setup; do rm -f "$dir/$name"; done
  # Last, because it ends this process.
  [ "$scheduler" != launchd ] || boot_out
  exit 0
}

boot_out() {
  exec launchctl bootout "gui/$(id -u)/overtime.$id" 2>/dev/null
}

end() {
  alive "$1" && kill "$pid" && await_exit "$1"
}

await_exit() {
  tenths=300
  while alive "$1"; do
    [ $((tenths -= 1)) -gt 0 ] || { kill -KILL "$pid"; break; }
    sleep 0.1
  done
}
