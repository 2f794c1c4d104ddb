# shellcheck shell=sh disable=SC2034,SC2154
# Holding the machine awake.

awake() {
  ! alive held || exit 0
  lock='' level='' gnome='' nap='' told=''
  trap 'nudged=1' USR1
  trap 'release; kill $nap 2>/dev/null; exit 143' TERM INT HUP
  report starting
  # Every lock is tied to a `cat` that reads this pipe, so none can outlive this process, however it dies.
  rm -f "$dir/.lifeline"
  mkfifo "$dir/.lifeline" || exit 1
  exec 3<>"$dir/.lifeline"
  exec 4<"$dir/.lifeline"
  rm -f "$dir/.lifeline"
  while nudged= && [ ! -e "$dir/final" ] && read -r due give_up_at wanted floor <"$dir/times"; do
    now=$(date +%s)
    if [ "$wanted" != on ]; then
      let_sleep off
    elif [ $((due - now)) -gt $HORIZON ] && [ ! -e "$dir/start-now" ] && [ ! -e "$dir/permissions.json" ]; then
      let_sleep early $((due - HORIZON))
    elif [ "$now" -gt "$give_up_at" ] && ! alive stepping; then
      let_sleep overdue
    elif charge=$(discharging) && [ "$charge" -lt "$floor" ]; then
      let_sleep battery "$floor"
    else
      hold
    fi
    sleep $POLL 3>&- &
    nap=$!
    [ -n "$nudged" ] || wait $nap
    kill $nap 2>/dev/null
  done
  release
  rm -f "$dir/held"
}

hold() {
  kill -0 "$lock" 2>/dev/null || lock='' level=''
  kill -0 "$gnome" 2>/dev/null || gnome=
  if has caffeinate; then
    [ -n "$lock" ] || upgrade caffeinate caffeinate -i -s
  elif has systemd-inhibit; then
    # logind grants `sleep` only while the user is logged in at the machine, so ask again at every poll.
    set -- --who=overtime "--why=Claude Code job $id"
    [ "$level" = sleep ] || upgrade sleep systemd-inhibit --what=sleep:idle "$@" ||
      [ -n "$lock" ] || upgrade idle systemd-inhibit --what=idle "$@"
  else
    let_sleep no-tool
    return
  fi
  # GNOME ignores logind's locks. Its own tool may run the command even when it got no lock, and only warn.
  set -- gnome-session-inhibit --inhibit suspend --app-id overtime --reason "Claude Code job $id"
  if [ -z "$gnome" ] && has "$1" && warning=$("$@" true 2>&1) && [ -z "$warning" ]; then gnome=$(take "$@"); fi
  report "${level:-refused}" ${gnome:+gnome}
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
  report "$@"
}

release() {
  for each in $lock $gnome; do kill "$each" 2>/dev/null; done
  lock='' level='' gnome=''
}

report() {
  [ "$told" = "$*" ] || { echo "$$ $*" >"$dir/.held" && mv -f "$dir/.held" "$dir/held" && told=$*; }
}

nudge() {
  ! alive held || kill -USR1 "$pid"
}

# Prints the charge in percent, and fails unless the machine is running on its batteries.
discharging() {
  if has pmset; then
    pmset -g batt | sed -n 's/.*[^0-9]\([0-9][0-9]*\)%; discharging.*/\1/p' | grep -m 1 .
    return
  fi
  total=0 batteries=0 draining=
  for supply in /sys/class/power_supply/*; do
    # A mouse or a headset has the scope "Device", and a mains adapter has no capacity.
    [ "$(cat "$supply/scope")" != Device ] && read -r percent <"$supply/capacity" && read -r state <"$supply/status" || continue
    total=$((total + percent)) batteries=$((batteries + 1))
    [ "$state" != Discharging ] || draining=1
  done 2>/dev/null
  [ -n "$draining" ] && echo $((total / batteries))
}
