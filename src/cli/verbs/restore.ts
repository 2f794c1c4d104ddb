import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { locate } from '../../snapshots/git.ts';
import { type Restored, restoreSnapshot } from '../../snapshots/restore.ts';
import { listSnapshots, type Snapshot } from '../../snapshots/store.ts';
import { formatMoment } from '../../system/clock.ts';
import { table } from '../../system/columns.ts';
import { Failure, Misuse } from '../../system/errors.ts';
import { count, oneLine } from '../../system/text.ts';
import { show } from '../output.ts';

const NONE = 'This work tree has no snapshots. overtime takes one at every limit and before every run.';
const MOST_PATHS = 20;

export function define(command: Command): void {
  command
    .argument('[snapshot]', 'a name from the list, the start of one, or "latest"')
    .option('--json', 'print JSON')
    .action(async (typed: string | undefined, { json }: { json?: boolean }) => {
      const repo = await locate(process.cwd());
      if (!repo) throw new Failure('There are no snapshots outside a git work tree. Run this in your project.');
      const all = await listSnapshots(repo);
      if (typed === undefined) return show(all.map(record), json, () => renderList(all));
      const target = choose(all, typed);
      const done = await restoreSnapshot(repo, target);
      show({ restored: record(target), ...done, undo: record(done.undo) }, json, () => renderRestored(target, done));
    });
}

function choose(all: Snapshot[], typed: string): Snapshot {
  const [newest] = all;
  if (!newest) throw new Failure(NONE);
  // People also paste the ref, or complete the path of the patch.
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

function record({ name, at, reason, branch, head, files, skipped, ref, patch }: Snapshot): object {
  return {
    name,
    at: new Date(at).toISOString(),
    reason,
    branch: branch ?? null,
    head: head ?? null,
    files,
    skipped,
    ref,
    patch: existsSync(patch) ? patch : null,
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

function renderRestored(target: Snapshot, { undo, written, removed, index }: Restored): string {
  const paths = [...written.map((path) => `restored  ${path}`), ...removed.map((path) => `removed   ${path}`)];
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
