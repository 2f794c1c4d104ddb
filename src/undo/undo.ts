import { existsSync } from 'node:fs';
import { type RawPath, shown } from '../git/paths.ts';
import { shareFolder } from '../jobs/decide/turn.ts';
import type { Job } from '../jobs/job.ts';
import { type Entry, liveJobs } from '../jobs/store.ts';
import { applyChanges } from '../snapshots/apply.ts';
import { refuseOpenDatabases } from '../snapshots/databases.ts';
import { sameItem } from '../snapshots/differences.ts';
import type { Project } from '../snapshots/project.ts';
import { SECOND } from '../system/clock.ts';
import { Failure, messageOf } from '../system/errors.ts';
import { withLock } from '../system/lock.ts';
import { fromHome } from '../system/paths.ts';
import { shellQuote } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import { addedKey } from './added.ts';
import { applyGit, commitRevert, confirmRefs } from './apply-git.ts';
import {
  aliveUntil,
  foldersWithMoves,
  isWork,
  lastUndoIn,
  type Move,
  movesFile,
  readMoves,
  saveMoves,
} from './moves.ts';
import { type Added, type Outcome, outcomeOf, withAdded } from './outcome.ts';
import { type Plan, type Present, planReversal } from './plan.ts';
import { itemsNow } from './plan-files.ts';
import { isInGit } from './plan-git.ts';
import { readPresent } from './present.ts';
import { addedProjects, settledMoves } from './record.ts';
import { projectOf } from './same-project.ts';

export type UndoOptions = { redo?: boolean; dryRun?: boolean; skipConflicts?: boolean };

/** What servers and tools write as they run. */
const BY_PRODUCT =
  /(^|\/)(logs?|\.?cache|\.vite)\/|(\.(log(\.\d+)?|pid|tsbuildinfo|DS_Store)|[./]\w*cache|nohup\.out)$/;

/** Takes back what a job did, in its project and in the folders added to it, or with `redo` takes back the undo. */
export async function undoJob(entry: Entry, options: UndoOptions, env = process.env): Promise<Outcome> {
  const job = await jobAtRest(entry);
  const own = projectOf(job, env);
  const others = addedProjects(job, env);
  return withLock(movesFile(job.id), async () => {
    // A conflict in one folder must stop the undo before another has changed.
    if (!options.dryRun) for (const project of others) await undoIn(job, project, options, true);
    const outcome = await undoIn(job, own, options);
    const added: Added[] = [];
    for (const project of others) added.push({ folder: project.top, ...(await undoIn(job, project, options)) });
    return withAdded(outcome, added);
  });
}

async function undoIn(job: Job, project: Project, options: UndoOptions, trial = false): Promise<Outcome> {
  const added = addedKey(job, project);
  const by = options.redo ? 'redo' : 'undo';
  const dryRun = trial || options.dryRun === true;
  const asked = { id: job.id, action: by, dryRun } as const;
  let moves = await settledMoves(job, project);
  const cutShort = moves.at(-1);
  if (cutShort?.open) {
    if (!dryRun) moves = await carryOut(job, await readPresent(project, moves, by), moves);
    if (cutShort.by === by || dryRun)
      return outcomeOf({ ...asked, action: cutShort.by === 'redo' ? 'redo' : 'undo' }, cutShort);
  }
  if (moves.length === 0) {
    if (!job.run) return outcomeOf(asked);
    if (foldersWithMoves(job.id).length > 0) return outcomeOf(asked, undefined, { unsaved: [project.top] });
    throw new Failure(
      `No snapshot holds the project as it was before job ${job.id}. To revert its commits, see: overtime-ctl report ${job.id}`,
    );
  }
  const undoneAt = lastUndoIn(moves);
  const isUndone = undoneAt === moves.length - 1;
  if (isUndone !== (by === 'redo')) return { ...outcomeOf(asked), already: true };

  const wanted = isUndone ? moves.slice(-1) : moves.slice(undoneAt + 1).filter(isWork);
  const present = await readPresent(project, moves, by, dryRun);
  const plan = await planReversal(present, wanted);
  const blocking = withoutByProducts(plan.conflicts, wanted);
  if (blocking.length > 0 && !options.skipConflicts) throw conflictIn(job.id, by, blocking, wanted, added);
  if (!options.dryRun) refuseOpenDatabases(project.top, plan.files);
  const move = dryRun ? moveOf(by, present, plan) : await withReverts(job.id, by, present, plan, wanted);
  const outcome = outcomeOf(asked, move, { plan, wanted, unsaved: present.snapshot.skipped });
  if (!dryRun && outcome.changes) {
    // Written first, so that a second call can finish what a killed one began.
    saveMoves(job.id, [...moves, move], added);
    await carryOut(job, present, [...moves, move]);
  }
  return outcome;
}

async function jobAtRest({ id, job, verdict }: Entry): Promise<Job> {
  if (!job) throw new Failure(`Job ${id} cannot be undone. ${verdict.reason}`);
  const { top } = job.tree;
  if (!verdict) throw new Failure(`Job ${id} has not ended. Stop it first: overtime-ctl cancel ${id}`);
  const rival = liveJobs().find((other) => shareFolder(job, other) && other.phase.state === 'running');
  if (rival)
    throw new Failure(
      `Job ${rival.id} is at work in ${rival.tree.top}. Wait for it, or stop it: overtime-ctl cancel ${rival.id}`,
    );
  if (!existsSync(top))
    throw new Failure(`${top} no longer exists. To bring its files back, create the folder and run this again.`);
  // A job that was just cancelled takes some seconds to stop.
  const isStill = (): boolean =>
    !readMoves(id)?.at(-1)?.open ||
    Date.now() > aliveUntil(id) + 2 * SECOND ||
    Date.now() < aliveUntil(id) - 2 * SECOND;
  if (!(await waitFor(isStill, 30 * SECOND, 100)))
    throw new Failure(`Job ${id} is still stopping. Try again in a moment.`);
  return job;
}

/** An ignored log or cache that has been written to since, or git's configuration, which a mere push changes, is left as it is, and stops nothing. */
function withoutByProducts(conflicts: RawPath[], moves: Move[]): RawPath[] {
  const ignored = new Set(moves.flatMap(({ files }) => files.filter((file) => file.ignored).map(({ path }) => path)));
  return conflicts.filter((path) => !(ignored.has(path) && (BY_PRODUCT.test(path) || path === '.git/config')));
}

function conflictIn(id: string, by: Move['by'], conflicts: RawPath[], [first]: Move[], added?: string): Failure {
  const [where, cd] = added ? [`, in ${fromHome(added)}`, `cd ${fromHome(added, shellQuote)} && `] : ['', ''];
  const more = conflicts.length > 40 ? [`and ${conflicts.length - 40} more`] : [];
  const list = [...conflicts.slice(0, 40).map(shown), ...more].map((line) => `  ${line}\n`).join('');
  const [cause, flag] =
    by === 'redo'
      ? ['These have changed since the undo', ' --redo']
      : ['The job changed these, and so did somebody else', ''];
  return new Failure(
    `Nothing was changed. ${cause}${where}:\n${list}To get copies of them as they were: ${cd}overtime-ctl restore ${first?.before} --to FOLDER\nTo leave them as they are and ${by} the rest: overtime-ctl undo ${id}${flag} --skip-conflicts`,
  );
}

function moveOf(by: Move['by'], { snapshot, position }: Present, { files, git }: Plan): Move {
  const to = git && { ...structuredClone(git.target), midway: undefined };
  return { by, at: Date.now(), before: snapshot.name, from: position, to, commits: [], files, open: true };
}

async function withReverts(id: string, by: Move['by'], present: Present, plan: Plan, wanted: Move[]): Promise<Move> {
  const move = moveOf(by, present, plan);
  const { repo } = present;
  const commits = wanted.flatMap(({ by, commits, theirs = [] }) =>
    by === 'checkpoint' ? [] : commits.filter((sha) => !theirs.includes(sha)).reverse(),
  );
  const body = commits
    .slice(0, 100)
    .map((sha) => `\n${sha}`)
    .join('');
  const message = `${by === 'undo' ? 'Revert' : 'Reapply'} the work of overtime job ${id}\n${body && `\nIt takes back these commits:${body}`}`;
  for (const revert of plan.git?.reverts ?? []) {
    const parent = move.to?.tips[revert.ref];
    if (!repo || !move.to || !parent) continue;
    const sha = await commitRevert(repo, present.snapshot, parent, revert, message.trim());
    move.to.tips[revert.ref] = sha;
    move.commits.push(sha);
  }
  return move;
}

/** Carries out the last of `moves`, or what is left of it, and returns them as they then are. */
async function carryOut(job: Job, { project, snapshot, repo, position }: Present, moves: Move[]): Promise<Move[]> {
  const [earlier, move] = [moves.slice(0, -1), moves.at(-1) as Move];
  if (position && isInGit(move)) confirmRefs(move, position);
  const current = await itemsNow(project, move, snapshot);
  // A file that is neither as it was nor as it is to be has been edited since the first try.
  const due = move.files.filter((file) => !current(file) || sameItem(current(file), file.from));
  try {
    await applyChanges(project, due);
    if (repo && position && isInGit(move)) await applyGit(repo, move, position, earlier);
  } catch (error) {
    const again = `overtime-ctl undo ${job.id}${move.by === 'redo' ? ' --redo' : ''}`;
    throw new Failure(`The ${move.by} stopped partway: ${messageOf(error)}\nNothing is lost. To finish it: ${again}`);
  }
  const done = [...earlier, { ...move, open: false }];
  saveMoves(job.id, done, addedKey(job, project));
  return done;
}
