import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { isHomeOrAbove, workTreeAround } from '../../git/git.ts';
import { applyChanges } from '../../snapshots/apply.ts';
import { itemsIn } from '../../snapshots/differences.ts';
import { migrate } from '../../snapshots/migrate.ts';
import { patchFiles } from '../../snapshots/patch.ts';
import { type Project, projectAt } from '../../snapshots/project.ts';
import { storedProjects } from '../../snapshots/prune.ts';
import { type Restored, restoreSnapshot } from '../../snapshots/restore.ts';
import { isOwnGit } from '../../snapshots/store/survey.ts';
import { findSnapshot, listSnapshots, type Snapshot } from '../../snapshots/store.ts';
import { formatMoment } from '../../system/clock.ts';
import { Failure, Misuse, messageOf } from '../../system/errors.ts';
import { listDir, makePrivateDir } from '../../system/files.ts';
import { isWithin } from '../../system/paths.ts';
import { table } from '../../system/table.ts';
import { count, oneLine, printable } from '../../system/text.ts';
import { show } from '../output.ts';

const NONE = 'This project has no snapshots. overtime takes one at every limit and before every run.';
const MOST_PATHS = 20;

export function define(command: Command): void {
  command
    .argument('[snapshot]', 'a name from the list, the start of one, or "latest"')
    .option('--to <folder>', 'copy its files to a new folder, and leave the project as it is')
    .option('--json', 'print JSON')
    .action(async (typed: string | undefined, { json, to }: { json?: boolean; to?: string }) => {
      const project = await projectHere(typed);
      const all = listSnapshots(project);
      const record = (snapshot: Snapshot): object => recordOf(project, snapshot);
      if (typed === undefined && to !== undefined) throw new Misuse('Name the snapshot to copy, or say "latest".');
      if (typed === undefined) return show(all.map(record), json, () => renderList(all));
      const target = choose(all, typed);
      if (to !== undefined) {
        const folder = await copyOut(project, target, resolve(to));
        return show({ copied: record(target), to: folder }, json, () => `Copied ${target.name} to ${folder}.`);
      }
      if (isHomeOrAbove(project.top))
        throw new Failure(
          `This is a snapshot of your whole home folder. Copy it out with: overtime-ctl restore ${target.name} --to FOLDER`,
        );
      const done = await restoreSnapshot(project, target);
      show({ restored: record(target), ...done, undo: record(done.undo) }, json, () => renderRestored(target, done));
    });
}

/** Outside git, where nothing marks the top of a project, it is the nearest folder that has snapshots. */
async function projectHere(name: string | undefined): Promise<Project> {
  const { env } = process;
  const repo = await workTreeAround(process.cwd(), env);
  if (repo)
    await migrate(repo).catch((error: unknown) =>
      console.error(printable(`Old snapshots are still under refs/overtime: ${messageOf(error)}`)),
    );
  const here = (await projectAt(process.cwd())) ?? { top: process.cwd(), env };
  // A folder that was added to a session has snapshots of its own, even inside a repository.
  const added = { top: process.cwd(), env };
  if (name && !findSnapshot(here, name) && findSnapshot(added, name)) return added;
  if ('gitDir' in here) return here;
  const around = storedProjects(env).filter(({ top }) => isWithin(here.top, top));
  return around.sort((a, b) => b.top.length - a.top.length)[0] ?? here;
}

async function copyOut(project: Project, snapshot: Snapshot, folder: string): Promise<string> {
  if (existsSync(folder) && (!statSync(folder).isDirectory() || listDir(folder).length > 0))
    throw new Failure(`${folder} is in use. Name a new or empty folder.`);
  const items = (await itemsIn(project, snapshot)).filter(({ path }) => !isOwnGit(path));
  makePrivateDir(folder);
  await applyChanges(project, items, folder);
  return folder;
}

function choose(all: Snapshot[], typed: string): Snapshot {
  const [newest] = all;
  if (!newest) throw new Failure(NONE);
  // People also complete the path of the patch.
  const wanted = typed.trim().replace(/^.*\/|\.(patch|status\.txt)$/gs, '');
  if (wanted.toLowerCase() === 'latest') return newest;
  const exact = all.find(({ name }) => name === wanted);
  const [match, ...others] = exact ? [exact] : all.filter(({ name }) => wanted && name.startsWith(wanted));
  if (!match) throw new Failure(`No snapshot is named "${typed}". List them with: overtime-ctl restore`);
  if (others.length > 0) {
    throw new Misuse(
      `"${typed}" fits ${others.length + 1} snapshots. Type more of the name:\n${rows([match, ...others])}`,
    );
  }
  return match;
}

function recordOf(project: Project, { name, at, reason, branch, head, files, skipped }: Snapshot): object {
  const patch = patchFiles(project, name)?.patch;
  return {
    name,
    at: new Date(at).toISOString(),
    reason,
    branch: branch ?? null,
    head: head ?? null,
    files,
    skipped,
    patch: patch && existsSync(patch) ? patch : null,
  };
}

function renderList(all: Snapshot[]): string {
  return all.length === 0 ? NONE : `${rows(all)}\n\nBring one back with: overtime-ctl restore SNAPSHOT`;
}

function rows(snapshots: Snapshot[]): string {
  return table([
    ['SNAPSHOT', 'TAKEN', 'ON', 'UNCOMMITTED', 'REASON'],
    ...snapshots.map(({ name, at, branch, head, files, skipped, reason }) => [
      name,
      formatMoment(at, Date.now()),
      [branch, head?.slice(0, 7)].filter(Boolean).join(' '),
      count(files, 'file') + (skipped.length > 0 ? `, ${skipped.length} not stored` : ''),
      oneLine(reason, 60),
    ]),
  ]);
}

function renderRestored(target: Snapshot, { undo, written, removed, gitFolder, index }: Restored): string {
  const paths = [
    ...(gitFolder ? ['restored  .git'] : []),
    ...written.map((path) => `restored  ${path}`),
    ...removed.map((path) => `removed   ${path}`),
  ];
  const changed = paths.length > 0 || index === 'restored';
  const was = [target.branch, target.head?.slice(0, 7) ?? 'before its first commit'].filter(Boolean).join(' ');
  const notes = {
    restored: ['What was staged is staged again.'],
    unchanged: [],
    'head moved': [`HEAD has moved since (it was ${was}). Your commits and the index are untouched; see git status.`],
    'mid-operation': ['The index is untouched, because of a merge or the like, then or now.'],
  };
  return [
    changed ? `Restored ${target.name} (${oneLine(target.reason, 60)}).` : `The files already match ${target.name}.`,
    ...indented(paths),
    ...(changed ? notes[index] : []),
    ...(target.skipped.length > 0 ? ['Not in the snapshot, so left alone:', ...indented(target.skipped)] : []),
    ...(changed ? [`Undo with: overtime-ctl restore ${undo.name}`] : []),
  ].join('\n');
}

function indented(lines: string[]): string[] {
  const more = lines.length > MOST_PATHS ? [`and ${lines.length - MOST_PATHS} more`] : [];
  return [...lines.slice(0, MOST_PATHS), ...more].map((line) => `  ${line}`);
}
