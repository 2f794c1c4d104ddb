#!/bin/sh
# Runs a command with loopback as its only network and a process table of its own, so that a test can neither reach
# the real API nor leave a process behind. Where that is impossible, tests that need it skip.
user='' plain=''
# An ordinary user needs capabilities to bring loopback up, and gives them back before the tests: bubblewrap refuses them.
[ "$(id -u)" = 0 ] || user='--map-current-user --keep-caps' plain='setpriv --ambient-caps=-all --inh-caps=-all'
isolate="unshare $user --net --pid --mount-proc --kill-child"
PATH=$PATH:/usr/sbin:/sbin
$isolate ip link set lo up 2>/dev/null || exec "$@"
# The shell stays as process 1, to reap orphans.
exec $isolate sh -c 'ip link set lo up && OVERTIME_TEST_ISOLATED=1 "$@"; exit $?' sh $plain "$@"
