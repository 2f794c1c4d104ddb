import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sudoersRule } from '../../src/doctor/wake.ts';
import { readText } from '../../src/system/files.ts';
import { shellQuote } from '../../src/system/text.ts';

/**
 * Puts `pmset` and `sudo` on the sandbox's PATH. pmset takes only what its manual gives, and changes nothing without
 * root. sudo lets through only what doctor's rule matches, and must never be able to ask for a password.
 */
export function pmsetStandIn(box) {
  const dir = join(box.dir, 'pmset');
  mkdirSync(join(dir, 'events'), { recursive: true });
  const head = `#!/bin/sh
PATH=/usr/bin:/bin dir=${shellQuote(dir)} given="$0 $*"
misuse() { echo "$given" >>"$dir/misuses"; exit 1; }
. "$dir/state"`;
  const patterns = sudoersRule('dev')
    .split('NOPASSWD: ')[1]
    .split(', ')
    .map((command) => command.replaceAll(' ', '\\ '));
  const sudo = `${head}
[ "$1 $2" = '-n pmset' ] || misuse
shift 2
$rule || { echo 'sudo: a password is required' >&2; exit 1; }
case "/usr/bin/pmset $*" in ${patterns.join('|')}) ROOT=1 exec ${shellQuote(join(box.bin, 'pmset'))} "$@" ;; esac
misuse
`;
  const pmset = `${head}
case "$#:$*" in
'2:-g batt')
  case $battery in *discharging) echo "Now drawing from 'Battery Power'" ;; *) echo "Now drawing from 'AC Power'" ;; esac
  printf ' -InternalBattery-0 (id=4653155)\\t%s; 2:10 remaining present: true\\n' "$battery" ;;
'2:-g systemstate') printf 'Current System Capabilities are: CPU %sNetwork \\nCurrent Power State: 4\\n' "$graphics" ;;
'2:-g assertions') echo '   pid 82(caffeinate): [0x0008] 00:00:01 PreventSystemSleep named: "caffeinate command-line tool"' ;;
'2:-g sched') cat "$dir"/events/* ;;
'4:schedule '* | '5:schedule cancel '*)
  [ -n "$ROOT" ] || misuse
  cancel=$(($# - 4)); shift $((1 + cancel))
  case $1 in sleep | wake | poweron | shutdown | wakeorpoweron) ;; *) misuse ;; esac
  echo "$2" | grep -Eqx '(0[1-9]|1[0-2])/[0-3][0-9]/[0-9]{2} [0-2][0-9](:[0-5][0-9]){2}' || misuse
  at=$(date -j -f '%m/%d/%y %T' "$2" +%s 2>/dev/null || date -d "$2" +%s) || misuse
  if [ $cancel = 1 ]; then
    for event in "$dir/events/$at.$1.$3".*; do exec rm "$event"; done
  fi
  echo " [0]  $1 at $2 by '$3'" >"$dir/events/$at.$1.$3.$$" ;;
*) misuse ;;
esac
`;
  box.write(join(box.bin, 'sudo'), sudo, 0o755);
  box.write(join(box.bin, 'pmset'), pmset, 0o755);
  const become = ({ battery = '100%; charged', dark = false, rule = true } = {}) =>
    box.write(join(dir, 'state'), `battery='${battery}' graphics='${dark ? '' : 'Graphics Audio '}' rule=${rule}\n`);
  become();
  return {
    become,
    /** In epoch milliseconds. */
    alarms: () => readdirSync(join(dir, 'events')).map((name) => Number.parseInt(name, 10) * 1000),
    misuses: () => readText(join(dir, 'misuses'))?.trim().split('\n') ?? [],
  };
}
