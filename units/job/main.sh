#!/bin/sh
# shellcheck disable=SC2034
# The part of a job that needs no Node: starting the step, holding the machine awake and cleaning up.
# The files of this folder are joined into each job's job.sh, which outlives an upgrade or removal of the package.
#
#   step     become the step                    awake   hold the machine awake while the job wants it
#   post     tidy up after a step (systemd)     nudge   have `awake` look at the time again
#   tick     supervise the step, if it is due   wait    start the portable waiter and print its pid
#   bagged   succeed if the laptop is shut and on battery
#   disarm FOLDER SCHEDULER UNITS               stop and remove everything, even with the folder gone
umask 077
dir=${2:-${0%/*}} scheduler=$3 units=$4
id=${dir##*/}
unit=overtime-$id
node='' cli='' path=''
MAX_FAILURES=5 RETRY=5 POLL=30 LID_POLL=5 EARLY=60 HORIZON=43200 NO_PROGRAM=127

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
  step | tick | awake | nudge | bagged | disarm) "$1" ;;
  post) after_systemd ;;
  wait)
    launch wait </dev/null >/dev/null 2>&1 &
    echo $!
    ;;
  *) exit 2 ;;
  esac
}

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
