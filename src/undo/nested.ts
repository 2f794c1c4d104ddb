import { join } from 'node:path';
import { ask } from '../git/git.ts';
import { type RawPath, shown } from '../git/paths.ts';
import type { Project } from '../snapshots/project.ts';
import { readBlob } from '../snapshots/store/objects.ts';
import { storeOf } from '../snapshots/store.ts';
import type { Move } from './moves.ts';

/**
 * The branches that `move` set in nested repositories and submodules, and that somebody has since pushed or built on.
 * `foreign` are the paths that others have changed.
 */
export async function heldInNested(project: Project, move: Move, foreign: RawPath[]): Promise<RawPath[]> {
  const held: RawPath[] = [];
  for (const { path, to, inGitFolder } of move.files) {
    const folder = /^(.*?)\/(refs\/heads\/.+|HEAD)$/.exec(path)?.[1];
    if (!inGitFolder || !folder || to?.kind !== 'file') continue;
    const refs = foreign.filter((other) => other.startsWith(`${folder}/refs/`));
    if (refs.length === 0) continue;
    const tip = (await readBlob(storeOf(project), to.oid)).toString().trim();
    const gitDir = `--git-dir=${join(project.top, shown(folder))}`;
    const holders = await ask(project, [gitDir, 'for-each-ref', `--contains=${tip}`, '--format=%(refname)']);
    const names = new Set(holders?.split('\n'));
    if (refs.some((ref) => names.has(shown(ref.slice(folder.length + 1))))) held.push(path);
  }
  return held;
}
