#!/bin/sh
# usage: faults.sh [COUNT [SEED]]   Kills the step, claude or the manager at that many moments of a job's life.
set -e
cd "$(dirname "$0")/.."
node scripts/build.mjs
FAULTS=${1:-100} FAULT_SEED=${2:-1} exec sh scripts/isolated.sh node_modules/.bin/vitest run --reporter=verbose test/slow/faults
