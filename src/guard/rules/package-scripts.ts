import { isObject, tryJson } from '../../system/json.ts';
import { isTestName } from '../data/names.ts';
import { refuseWipe } from '../data/wipe.ts';
import { startOfFile } from '../paths.ts';
import { judge } from '../refusal.ts';
import { shown, UNKNOWN } from '../shell/gaps.ts';
import { readOptions } from '../shell/options.ts';
import { type Call, changeDir, countWork, subshell } from '../shell/state.ts';
import { refusePublishing } from './publish.ts';

/**
 * Refuses `npm run release` when the script publishes or wipes data, since nothing else would stop or undo that.
 * Whatever else the project's own scripts do is the project's business.
 */
export function checkPackageScript({ name, args, shell: outer }: Call): void {
  if (!/^(npm|pnpm|yarn|bun)$/.test(name)) return;
  const { operands, values } = readOptions(args, '-C --dir --prefix --cwd');
  const script = /^run(-script)?$/.test(operands[0] ?? '')
    ? operands[1]
    : name === 'npm' && operands[0] !== 'start'
      ? undefined
      : operands[0];
  if (script === undefined || args.includes('--dry-run')) return;
  const shell = subshell(outer);
  for (const dir of values('-C --dir --prefix --cwd')) changeDir(shell, dir);
  countWork(shell, 2000);
  const scripts = scriptsIn(`${shell.cwd}/package.json`);
  for (const source of [`pre${script}`, script, `post${script}`].map((key) => scripts[key])) {
    if (typeof source !== 'string') continue;
    const refusal = judge(() => shell.shared.run.script(source, subshell(shell), UNKNOWN));
    if (refusal?.kind === 'publish') refusePublishing(`The package script ${shown(script)}`);
    // What the project's tests reset, they reset whenever the user runs them.
    if (refusal?.kind === 'data' && !isTestName(script)) refuseWipe(`The package script ${shown(script)}`);
  }
}

function scriptsIn(manifest: string): Record<string, unknown> {
  // The package manager will report a broken manifest better than the guard could.
  const fields = tryJson(startOfFile(manifest) ?? '');
  return isObject(fields) && isObject(fields.scripts) ? fields.scripts : {};
}
