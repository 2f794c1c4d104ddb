# shellcheck shell=sh disable=SC2034,SC2154
# Waking the machine for the job.

# Keeps the alarm in step with the due time. Sets `alarm` to set, refused or none.
tend_alarm() {
  # A minute early, for the network to come back. A shut laptop that will not stay up is asleep again by the due time.
  at=$((due - EARLY))
  [ "$at" -gt "$now" ] || [ "$due" -le "$now" ] || shut || at=$due
  [ "$wake" = on ] && [ "$at" -gt "$now" ] || at=never
  [ "$at" != "$alarm_at" ] || return 0
  drop_alarm
  alarm_at=$at alarm=none
  [ "$at" != never ] || return 0
  # First, so that no alarm is ever set without a trace.
  echo "$at" >"$dir/alarm"
  if set_alarm >/dev/null 2>&1; then alarm='set'; else drop_alarm; alarm=refused; fi
}

set_alarm() {
  if has pmset; then
    pmset_schedule "$at"
  else
    # A timer of its own, because before systemd 254 it fails to start. It has the lock taken on waking.
    [ "$scheduler" = systemd ] && systemd-run --user --collect "--unit=$unit-wake-$at" "--on-calendar=@$at" \
      --timer-property=WakeSystem=true --timer-property=AccuracySec=1s "--description=overtime: wake for job $id" \
      systemctl --user kill --kill-who=main --signal=USR1 "$unit-awake.service"
  fi
}

drop_alarm() {
  if [ "$scheduler" = systemd ]; then
    systemctl --user stop "$unit-wake-*.timer"
  elif read -r was <"$dir/alarm" && has pmset; then
    pmset_schedule "$was" cancel
  fi >/dev/null 2>&1
  rm -f "$dir/alarm"
}

# The words must fit the rule of src/doctor/wake.ts. pmset reads the time in the system's zone.
pmset_schedule() (
  unset TZ
  format='+%m/%d/%y %H:%M:%S'
  sudo -n pmset schedule ${2:+"$2"} wake "$(date -r "$1" "$format" || date -d "@$1" "$format")" overtime
)
