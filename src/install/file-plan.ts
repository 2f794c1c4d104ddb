import { accessSync, chmodSync, constants, existsSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { Failure } from '../system/errors.ts';
import { linkTarget, readText, writeAtomic } from '../system/files.ts';

/** What each file should hold, in the order of writing. Undefined is no file. */
export type Plan = [path: string, text: string | undefined][];

/** Returns the files that differ from the plan. If any of them cannot be changed, none is. */
export function carryOut(plan: Plan, dryRun: boolean): string[] {
  const due = plan.filter(([path, text]) => readText(path) !== text);
  for (const [path] of due) {
    const obstacle = readOnlyPart(resolved(path));
    if (obstacle) throw new Failure(`Cannot change ${path}: ${obstacle} is read-only. Make it writable and try again.`);
  }
  if (!dryRun) for (const [path, text] of due) put(resolved(path), text);
  return due.map(([path]) => path);
}

/** Follows every link, even a dangling one, so that a dotfiles set-up stays as it is. */
function resolved(path: string): string {
  return path === dirname(path) ? path : linkTarget(join(resolved(dirname(path)), basename(path)));
}

/** A rename would replace a read-only file, and root may write to one, so the mode is asked as well. */
function readOnlyPart(target: string): string | undefined {
  let folder = dirname(target);
  while (!existsSync(folder)) folder = dirname(folder);
  return [target, folder].filter(existsSync).find((path) => {
    try {
      accessSync(path, constants.W_OK);
      return (statSync(path).mode & 0o222) === 0;
    } catch {
      return true;
    }
  });
}

function put(target: string, text: string | undefined): void {
  const mode = statSync(target, { throwIfNoEntry: false })?.mode;
  if (text === undefined) rmSync(target);
  else writeAtomic(target, text);
  if (text !== undefined && mode !== undefined) chmodSync(target, mode);
}
