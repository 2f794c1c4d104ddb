#!/bin/sh
# Receives a push into the repository at the given path, if that is scratch space. With --check, only says whether it is.
# OVERTIME_SCRATCH lists the temporary folders and OVERTIME_KEPT the user's own, a line each, with links resolved.

[ "$1" = --check ] && check=1 && shift || check=
[ -n "$1" ] || exit 1
unset CDPATH GIT_DIR GIT_WORK_TREE
cd -P -- "$1" 2>/dev/null || cd -P -- "$1.git" 2>/dev/null || exit 1
# A linked work tree shares its refs with a repository that may lie anywhere.
repository=$(cd -P -- "$("$OVERTIME_GIT" rev-parse --git-common-dir)" && pwd -P) || exit 1

# The deepest folder decides, so a TMPDIR in the home folder is scratch, and a home folder under /tmp is not.
depth_in() {
  depth=0
  set -f
  IFS='
'
  for folder in $1; do
    case $repository/ in "$folder"/*) [ ${#folder} -gt "$depth" ] && depth=${#folder} ;; esac
  done
  echo "$depth"
}
[ "$(depth_in "$OVERTIME_SCRATCH")" -gt "$(depth_in "$OVERTIME_KEPT")" ] || exit 1
[ -n "$check" ] || exec "$OVERTIME_GIT" receive-pack .
