import { isDeepStrictEqual } from 'node:util';
import { shown } from '../git/paths.ts';
import { fromHome } from '../system/paths.ts';
import { count } from '../system/text.ts';
import { changeOf, isPlainFile, type Move } from './moves.ts';
import type { Plan } from './plan.ts';
import { DETACHED, movedRefs, type Position, shortName } from './position.ts';

type Asked = { id: string; action: 'undo' | 'redo'; dryRun: boolean };

/** What an undo did, or would do. */
export type Outcome = Asked & {
  /** There was no call to: the job was undone already, or for a redo was not. */
  already: boolean;
  changes: boolean;
  files: { path: string; change: 'restored' | 'removed' }[];
  /** `from` and `to` are null where there is no such ref. A reverted one keeps its history and gains a commit. */
  refs: { name: string; from: string | null; to: string | null; reverted: boolean }[];
  /** The branch that is checked out instead. */
  switchedTo: string | null;
  checkpoint: 'dropped' | 'stays' | null;
  /** What was left as it is, and why. */
  left: { conflicts: string[]; unclaimed: string[]; unsaved: string[] };
  /** What became of a task's work tree. */
  notes?: string[];
  /** The same for each folder added to the session. `already` and `changes` above speak for all. */
  added?: Added[];
};

export type Added = Outcome & { folder: string };

type Background = { plan?: Plan; wanted?: Move[]; unsaved: string[] };

const MOST_PATHS = 20;

export function outcomeOf(asked: Asked, move?: Move, background?: Background): Outcome {
  const { from, to, files = [], commits = [] } = move ?? {};
  const { plan, wanted = [], unsaved = [] } = background ?? {};
  const reverted = plan?.git?.reverts.map(({ ref }) => ref) ?? [];
  const refs = from && to ? [...new Set([...movedRefs(from, to), ...reverted])] : [];
  const rest = (position?: Position): unknown => {
    const staged = position?.staged.map(({ path, entry }) => `${path} ${entry?.mode} ${entry?.oid}`).sort();
    return [position?.branch, position?.stash, position?.midway, staged];
  };
  const hadCheckpoint = plan?.git && wanted.some(({ by, commits }) => by === 'checkpoint' && commits.length > 0);
  return {
    ...asked,
    already: false,
    changes: files.length > 0 || refs.length > 0 || !isDeepStrictEqual(rest(from), rest(to)),
    files: files
      .filter(isPlainFile)
      .map((file) => ({
        path: shown(file.path),
        change: changeOf(file) === 'removed' ? ('removed' as const) : ('restored' as const),
      }))
      .sort((a, b) => (a.path < b.path ? -1 : 1)),
    refs: refs
      .filter((ref) => ref !== DETACHED || to?.branch === DETACHED)
      .map((ref) => ({
        name: shortName(ref),
        from: from?.tips[ref] ?? null,
        to: to?.tips[ref] ?? null,
        reverted: reverted.includes(ref) || commits.includes(to?.tips[ref] ?? ''),
      })),
    switchedTo: to && to.branch !== from?.branch ? shortName(to.branch) : null,
    checkpoint: !hadCheckpoint ? null : plan.git?.checkpointStays ? 'stays' : 'dropped',
    left: {
      conflicts: plan?.conflicts.map(shown) ?? [],
      unclaimed: wanted
        .flatMap(({ unclaimed = [] }) => unclaimed)
        .filter((path) => !plan?.conflicts.includes(path))
        .map(shown),
      unsaved,
    },
  };
}

export function withAdded(own: Outcome, added: Added[]): Outcome {
  if (added.length === 0) return own;
  const all = [own, ...added];
  const changes = all.some((one) => one.changes);
  const already = own.action === 'undo' ? !changes && all.some((one) => one.already) : !changes;
  return { ...own, already, changes, added };
}

export function describeOutcome(outcome: Outcome): string {
  const { id, action, dryRun, already, changes, files, added = [] } = outcome;
  const redo = `To bring its work back: overtime-ctl undo ${id} --redo`;
  if (already)
    return action === 'undo'
      ? `Job ${id} is already undone.\n${redo}`
      : `Job ${id} is not undone, so there is nothing to redo.`;
  const details = [
    ...detailsOf(outcome),
    ...added.flatMap((one) => (detailsOf(one).length > 0 ? [`In ${fromHome(one.folder)}:`, ...detailsOf(one)] : [])),
  ];
  if (!changes) return [`Job ${id} has left nothing to ${action}.`, ...details].join('\n');

  const did = dryRun ? `Would ${action}` : action === 'undo' ? 'Undid' : 'Redid';
  const total = added.reduce((sum, one) => sum + one.files.length, files.length);
  return [
    `${did} job ${id}${total > 0 ? `, in ${count(total, 'file')}` : ''}:`,
    ...details,
    ...(outcome.notes ?? []),
    dryRun
      ? 'This was a dry run. Nothing was changed.'
      : action === 'undo'
        ? redo
        : `To take it back again: overtime-ctl undo ${id}`,
  ].join('\n');
}

function detailsOf({ files, refs, switchedTo, checkpoint, left }: Outcome): string[] {
  const checkpoints = {
    dropped: '  Your own work is uncommitted and staged as it was before the checkpoint.',
    stays: '  The checkpoint commit stays: it holds your own work, and is pushed or built upon.',
  };
  return [
    ...indented(files.map(({ path, change }) => `${change.padEnd(8)}  ${path}`)),
    ...refs.map((ref) => `  ${describeRef(ref)}`),
    ...(switchedTo
      ? [`  ${switchedTo === DETACHED ? 'HEAD is detached' : `${switchedTo} is checked out`} again.`]
      : []),
    ...(checkpoint ? [checkpoints[checkpoint]] : []),
    ...listed('Left as they are, because both of you changed them:', left.conflicts),
    ...listed('Left as they are, because they changed when the job was not seen at work:', left.unclaimed),
    ...listed('In no snapshot, so left as they are:', left.unsaved),
  ];
}

function describeRef({ name, from, to, reverted }: Outcome['refs'][number]): string {
  if (reverted) return `${name} gains a commit that reverts, since its history is pushed or built upon.`;
  if (!to) return `${name} is deleted (it was at ${from?.slice(0, 7)}).`;
  return `${name} is back at ${to.slice(0, 7)}${from ? ` (it was at ${from.slice(0, 7)})` : ''}.`;
}

function listed(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [heading, ...indented(lines)] : [];
}

function indented(lines: string[]): string[] {
  const more = lines.length > MOST_PATHS ? [`and ${lines.length - MOST_PATHS} more`] : [];
  return [...lines.slice(0, MOST_PATHS), ...more].map((line) => `  ${line}`);
}
