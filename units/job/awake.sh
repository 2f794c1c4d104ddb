# shellcheck shell=sh disable=SC2034,SC2154
# Holding the machine awake.

awake() {
  ! alive held || exit 0
  lock='' level='' desktop='' desktop_lock='' lid_lock='' alarm='' alarm_at='' nap='' told=''
  trap 'nudged=1' USR1
  trap 'release; kill $nap 2>/dev/null; exit 143' TERM INT HUP
  # With the folder gone, only this process still knows the time of a Mac's alarm.
  trap '[ -e "$dir/times" ] || [ "$alarm" != set ] || ! has pmset || pmset_schedule "$alarm_at" cancel' EXIT
  report starting
  # Every lock is tied to a `cat` that reads this pipe, so none can outlive this process, however it dies.
  rm -f "$dir/.lifeline"
  mkfifo "$dir/.lifeline" || exit 1
  exec 3<>"$dir/.lifeline"
  exec 4<"$dir/.lifeline"
  rm -f "$dir/.lifeline"
  while nudged= && [ ! -e "$dir/final" ] && read_times; do
    now=$(date +%s) charge=$(discharging) lid_wish='' poll=$POLL
    ! queue_wants_lid || wanted=on lid=on
    [ "$lid" != on ] || poll=$LID_POLL
    [ "$lid" != on ] || [ -z "$charge" ] || lid_wish=unplugged
    if [ "$wanted" != on ]; then
      let_sleep off
    elif [ $((due - now)) -gt $HORIZON ] && [ ! -e "$dir/start-now" ] && [ ! -e "$dir/permissions.json" ]; then
      let_sleep early $((due - HORIZON))
      poll=$POLL
      if [ "$lid" = on ]; then
        if systemd-inhibit --what=handle-lid-switch --who=overtime true 2>/dev/null; then lid_wish=later; else lid_wish=refused; fi
      fi
    elif [ "$now" -gt "$give_up_at" ] && ! alive stepping; then
      let_sleep overdue
    elif bagged; then
      let_sleep bag
    elif [ -n "$charge" ] && [ "$charge" -lt "$floor" ]; then
      let_sleep battery "$floor"
    else
      hold
    fi
    tend_alarm
    report "$holding" "$(lid_effect) $alarm"
    rest $poll
  done
  # A shut laptop sleeps the moment its lock goes, so that is left to `clean`, which comes once the next task has its own.
  if [ -e "$dir/final" ] && [ -n "$lock$lid_lock" ]; then
    trap '' USR1
    rest $POLL
  fi
  release
  rm -f "$dir/held"
}

rest() {
  sleep "$1" 3>&- &
  nap=$!
  [ -n "$nudged" ] || wait $nap
  kill $nap 2>/dev/null
}

# A task that is parked, or soon will be, has no holder of its own, and would be slept through with the job ahead.
queue_wants_lid() {
  for mark in "${dir%/*}"/*/lid; do
    task=${mark%/*}
    [ -e "$mark" ] && [ ! -s "$task/parked" ] && [ ! -e "$task/final" ] && return
  done
  return 1
}

# A job from before there were alarms has no second line.
read_times() {
  { read -r due give_up_at wanted floor && { read -r wake lid || true; }; } <"$dir/times"
}

hold() {
  kill -0 "$lock" 2>/dev/null || lock='' level=''
  why="Claude Code job $id"
  if has caffeinate; then
    [ -n "$lock" ] || upgrade caffeinate caffeinate -i -s
  elif has systemd-inhibit; then
    set -- --who=overtime "--why=$why"
    hold_lid "$@"
    # logind grants `sleep` only while the user is logged in at the machine, so ask again at every poll.
    # From systemd 257 only a weak lock lets the user suspend. `idle` comes last, as it also stops the screen locking.
    [ "$level" = sleep ] || upgrade sleep systemd-inhibit --what=sleep --mode=block-weak "$@" ||
      { lacks_weak_locks && upgrade sleep systemd-inhibit --what=sleep "$@"; } ||
      [ -n "$lock" ] || upgrade idle systemd-inhibit --what=idle "$@"
  else
    let_sleep no-tool
    return
  fi
  # GNOME ignores logind's locks, and KDE the weak ones.
  kill -0 "$desktop_lock" 2>/dev/null || desktop_lock='' desktop=''
  hold_desktop gnome gnome-session-inhibit --inhibit suspend --app-id overtime --reason "$why"
  # kde-inhibit gives its command another stdin than the lifeline.
  hold_desktop kde kde-inhibit --power -- /bin/sh -c 'exec "$@" <&4' sh
  holding="${level:-refused}${desktop:+ $desktop}"
}

# A weak lock that fails for another reason, such as a slow polkit, must not be replaced by a strong one.
lacks_weak_locks() {
  systemd-inhibit --what=sleep --mode=block-weak true 2>&1 | grep -q 'Invalid mode'
}

hold_lid() {
  kill -0 "$lid_lock" 2>/dev/null || lid_lock=
  if [ "$lid" = on ] && [ -z "$charge" ]; then
    [ -n "$lid_lock" ] || lid_lock=$(take systemd-inhibit --what=handle-lid-switch "$@")
    [ -n "$lid_lock" ] || lid_wish=refused
  else
    [ -z "$lid_lock" ] || kill "$lid_lock"
    lid_lock=
  fi
}

# A desktop's own tool may run the command even when it got no lock, and only warn.
hold_desktop() {
  name=$1
  shift
  [ -z "$desktop_lock" ] && has "$1" && warning=$("$@" true 2>&1) && [ -z "$warning" ] || return 0
  desktop_lock=$(take "$@")
  desktop=${desktop_lock:+$name}
}

# Lets go of the old lock only once the new one is held.
upgrade() {
  better=$1
  shift
  taken=$(take "$@")
  [ -n "$taken" ] || return
  [ -z "$lock" ] || kill "$lock"
  lock=$taken level=$better
}

# Prints the pid whose end releases the lock, or nothing if the lock was refused.
take() {
  { "$@" /bin/sh -c 'echo $$; exec cat' <&4 3>&- 2>/dev/null & } | head -n 1
}

let_sleep() {
  release
  holding=$*
}

release() {
  for each in $lock $desktop_lock $lid_lock; do kill "$each" 2>/dev/null; done
  lock='' level='' desktop='' desktop_lock='' lid_lock=''
}

report() {
  [ "$told" = "$*" ] || { printf '%s\n' "$$ $1" "$2" >"$dir/.held" && mv -f "$dir/.held" "$dir/held" && told=$*; }
}

nudge() {
  ! alive held || kill -USR1 "$pid"
}
