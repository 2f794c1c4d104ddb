# shellcheck shell=sh disable=SC2034,SC2154
# Starting the step, and starting it again when it fails.

step() {
  [ ! -e "$dir/final" ] || exit 0
  # Left by a power cut.
  drop_permissions
  echo $$ >"$dir/stepping"
  # The machine may have just woken, and the holder's own nap has stood still.
  nudge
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

# $1 is the step's exit status. Does not return if the job has ended or is parked.
after_step() {
  drop_permissions
  rm -f "$dir/stepping"
  [ ! -e "$dir/final" ] || conclude
  [ ! -e "$dir/parked" ] || clean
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
