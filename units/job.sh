#!/bin/sh
# The part of a job that needs no Node: starting the step, holding the machine awake and cleaning up.
# It is copied into the job's folder, so it outlives an upgrade or removal of the package.
#
#   step     become the step                    awake   hold the machine awake while the job wants it
#   post     tidy up after a step (systemd)     nudge   have `awake` look at the time again
#   tick     supervise the step, if it is due   wait    start the portable waiter and print its pid
#   disarm FOLDER SCHEDULER UNITS               stop and remove everything, even with the folder gone
umask 077
dir=${2:-${0%/*}} scheduler=$3 units=$4
id=${dir##*/}
unit=overtime-$id
node='' cli='' path=''
MAX_FAILURES=5 RETRY=5 POLL=30 EARLY=60 HORIZON=43200 NO_PROGRAM=127

main() {
  [ ! -e "$dir/setup" ] || while IFS= read -r line; do
    case $line in
    scheduler=*) scheduler=${line#*=} ;;
    units=*) units=${line#*=} ;;
    node=*) node=${line#*=} ;;
    cli=*) cli=${line#*=} ;;
    env=PATH=*) path=${line#env=PATH=}: ;;
    esac
  done <"$dir/setup"
  PATH=$path$PATH
  case $1 in
  step | tick | awake | nudge | disarm) "$1" ;;
  post) after_systemd ;;
  wait)
    launch wait </dev/null >/dev/null 2>&1 &
    echo $!
    ;;
  *) exit 2 ;;
  esac
}

# The step

step() {
  [ ! -e "$dir/final" ] || exit 0
  # Left by a power cut.
  drop_permissions
  echo $$ >"$dir/stepping"
  rm -f "$dir/again"
  if true >>"$dir/step.log"; then exec >>"$dir/step.log" 2>&1; fi
  launch step
  # There is no Node or no package. Until the job is due, an overtime command can still mend that.
  due_within $EARLY || exit 0
  exit $NO_PROGRAM
}

# Becomes `overtime-ctl $1 ID`, in the recorded environment plus the way to the user's current session.
launch() {
  verb=$1
  [ -r "$cli" ] && find_node || return
  set --
  while IFS= read -r line; do
    case $line in env=*) set -- "$@" "${line#env=}" ;; esac
  done <"$dir/setup"
  cd / || return
  # env would take a program with = in its path for a variable.
  exec env -i "$@" ${XDG_RUNTIME_DIR:+"XDG_RUNTIME_DIR=$XDG_RUNTIME_DIR"} \
    ${DBUS_SESSION_BUS_ADDRESS:+"DBUS_SESSION_BUS_ADDRESS=$DBUS_SESSION_BUS_ADDRESS"} \
    /bin/sh -c 'exec "$@"' sh "$node" "$cli" "$verb" "$id"
}

# Homebrew and nvm delete a Node on upgrade, or leave it without its libraries.
find_node() {
  [ -x "$node" ] && [ ! -e "$dir/failures" ] && return
  recorded=$node rest=$PATH:/opt/homebrew/bin:/usr/local/bin:
  usable "$recorded" && return
  while [ -n "$rest" ]; do
    usable "${rest%%:*}/node" && return
    rest=${rest#*:}
  done
  for sibling in "${recorded%/*/bin/node}"/*/bin/node; do usable "$sibling" && return; done
  return 1
}

usable() {
  [ -x "$1" ] && "$1" -e 'process.getBuiltinModule("fs")' >/dev/null 2>&1 && node=$1
}

# What systemd does for a service, for launchd and the portable waiter: one step at a time, retried when it fails.
tick() {
  ! alive ticking || exit 0
  [ -e "$dir/final" ] || [ -e "$dir/again" ] || [ -e "$dir/stepping" ] || [ -e "$dir/failures" ] ||
    due_within $EARLY || exit 0
  stopping='' child=''
  trap 'stopping=1; kill $child 2>/dev/null' TERM INT HUP
  echo $$ >"$dir/ticking"
  # A step may have outlived its supervisor.
  while alive stepping; do supervise sleep 1 || exit 0; done
  while [ -z "$stopping" ] && [ -e "$dir/setup" ]; do
    supervise /bin/sh "$dir/job.sh" step
    after_step $?
    if [ -e "$dir/failures" ]; then supervise sleep $RETRY; elif [ ! -e "$dir/again" ]; then break; fi
  done
  rm -f "$dir/ticking"
  # Only an agent that was killed in the last moment of `clean` is still started without a setup.
  [ -e "$dir/setup" ] || [ ! -e "$dir/final" ] || ! has launchctl || boot_out
}

# A shell runs its traps only between commands or in `wait`, which they interrupt.
supervise() {
  [ -z "$stopping" ] || return 1
  "$@" &
  child=$!
  [ -z "$stopping" ] || kill $child
  until wait $child; status=$?; ! kill -0 $child 2>/dev/null; do :; done
  child=
  return $status
}

after_systemd() {
  if [ "$SERVICE_RESULT" = success ]; then
    after_step 0
    # systemd drops a start request or a timer tick that comes while the service is running.
    [ ! -e "$dir/again" ] && [ ! -e "$dir/failures" ] || systemctl --user --no-block start "$unit.service"
  else
    after_step "${EXIT_STATUS:-$SERVICE_RESULT}"
  fi
}

# $1 is the step's exit status. Does not return if the job has ended.
after_step() {
  drop_permissions
  rm -f "$dir/stepping"
  [ ! -e "$dir/final" ] || conclude
  # A step that leaves with its time already past would never be started again.
  if [ "$1" = 0 ] && ! due_within -1; then
    rm -f "$dir/failures"
  elif ! echo "$1" >>"$dir/failures"; then
    give_up "overtime could not write to $dir. Is the disk full?"
  elif [ $(($(wc -l <"$dir/failures"))) -ge $MAX_FAILURES ]; then
    [ "$1" != $NO_PROGRAM ] ||
      give_up "Node or overtime-ctl is no longer installed ($node, $cli). Install it and schedule again."
    give_up "overtime stopped unexpectedly $MAX_FAILURES times in a row (last status: $1). See $dir/step.log"
  fi
}

give_up() {
  # First, since on a full disk it makes room for the verdict. ln fails if there is a verdict already.
  rm -f "$dir/env.json"
  { printf 'failed\n%s000\n%s\n' "$(date +%s)" "$1" >"$dir/.final" && ln "$dir/.final" "$dir/final"; } ||
    true >>"$dir/final"
  rm -f "$dir/.final"
  conclude
}

# If no step has seen the verdict, one more stops a `claude` that survived and tells the user. Does not return.
conclude() {
  [ ! -e "$dir/outcome-owed" ] || (launch step) </dev/null >/dev/null 2>&1
  clean
}

# Cleaning up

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
  if held=$(cat "$dir/secrets-path" 2>/dev/null); then rm -f -- "$held" "${held%/*}/.${held##*/}".*.tmp; fi
  rm -f "$dir/secrets-path" "$dir/env.json" "$dir"/.env.json.*.tmp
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

# Keeping awake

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

# Shared

due_within() {
  read -r due _ <"$dir/times" || return 0
  # Arithmetic on a damaged file would end the shell.
  case $due in '' | 0?* | *[!0-9]*) return 0 ;; esac
  [ $((due - $(date +%s))) -le "$1" ]
}

# Sets pid from the named file. Pids are reused, above all after a reboot, so the command line must fit too.
alive() {
  { read -r pid _ <"$dir/$1"; } 2>/dev/null && [ "$pid" != $$ ] || return 1
  case $1:$({ tr '\0' ' ' <"/proc/$pid/cmdline" || ps -ww -o args= -p "$pid"; } 2>/dev/null) in
  held:*"$id/job.sh awake"* | ticking:*"$id/job.sh tick"* | stepping:*"$id/job.sh step"* | stepping:*" step $id"*) ;;
  *) return 1 ;;
  esac
}

has() {
  command -v "$1" >/dev/null
}

main "$@"
