import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { identify } from '../../src/system/processes.ts';
import { shellQuote } from '../../src/system/text.ts';

/**
 * Puts a stand-in for systemd-inhibit (on a Mac, caffeinate), or for `tool`, on the sandbox's PATH.
 * Like the real ones it holds its lock while the command runs. A lock is named by the tool's first argument.
 */
export function fakeInhibitor(box, tool = process.platform === 'darwin' ? 'caffeinate' : 'systemd-inhibit') {
  const dir = join(box.dir, `${tool}-locks`);
  const [log, refused] = [`${dir}.log`, `${dir}.refused`];
  mkdirSync(dir, { recursive: true });
  writeFileSync(log, '');
  const script = `#!/bin/sh
dir=${shellQuote(dir)} lock=\${1#--what=}
! grep -qsxF -e "$lock" "$dir.refused" || { echo 'Failed to inhibit: Access denied' >&2; exit 1; }
until [ "$1" = /bin/sh ] || [ "$1" = true ]; do shift; done
printf %s "$lock" >"$dir/.$$"; mv "$dir/.$$" "$dir/$$"
echo "take $lock" >>"$dir.log"
"$@"
echo "release $lock" >>"$dir.log"
`;
  box.write(join(box.bin, tool), script, 0o755);
  return {
    /** The locks held now, such as `sleep:idle`. */
    held: () =>
      readdirSync(dir)
        .filter((pid) => identify(Number(pid)))
        .map((pid) => readFileSync(join(dir, pid), 'utf8')),
    /** `take LOCK` and `release LOCK`, in order. */
    history: () => readFileSync(log, 'utf8').split('\n').slice(0, -1),
    refuse: (...locks) => writeFileSync(refused, `${locks.join('\n')}\n`),
    allow: () => rmSync(refused, { force: true }),
  };
}
