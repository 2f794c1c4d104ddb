import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { withLimitsOf } from '../claude/config/project-limits.ts';
import { worktreeAround } from '../claude/sessions/find-session.ts';
import { ask, git, isHomeOrAbove, locate, type Repository } from '../git/git.ts';
import { isOwnFile, TASK_TREES } from '../git/own-files.ts';
import { parentsOf, shown } from '../git/paths.ts';
import { readStatus } from '../git/status.ts';
import { type Branch, checkoutOf, ownBranchName } from '../jobs/branch.ts';
import { isReadOnly, type Job } from '../jobs/job.ts';
import { entryOfSession } from '../jobs/session-job.ts';
import { liveJobs } from '../jobs/store.ts';
import { hasSecretName } from '../secrets/files.ts';
import { quoted } from '../settings/values/typed.ts';
import { Failure, Misuse } from '../system/errors.ts';
import { fromHome } from '../system/paths.ts';
import { someOf } from '../system/text.ts';
import { refuseUndone } from './enter.ts';
import { includedFiles } from './included.ts';

/** `worktree` is for a task that is not to work in place. `branch` is a name, or true for one of overtime's choosing. */
type Wish = { worktree?: boolean; branch?: string | true; after?: Job };
type Planned = { job: Job; notes: string[] };

const SETTINGS = '.claude/settings.json';

/** Claude Code reads these from the checkout, wherever in the repository it works, and the rest is nobody's loss. */
const NOT_MISSED = /^\.claude(\/(worktrees(\/.*)?|settings\.local\.json))?$|^CLAUDE\.local\.md$|(^|\/)\.DS_Store$/;

/** Gives a drafted job its branch and work tree, and says what that tree will lack. Changes nothing. */
export async function planBranch(job: Job, wish: Wish): Promise<Planned> {
  const earlier = branchSoFar(job, wish);
  if (earlier) return { job: { ...job, branch: earlier }, notes: [] };
  if (wish.after) refuseLackOf(wish.after, job, wish);
  if (!wish.worktree && (!wish.branch || isReadOnly(job))) return { job, notes: [] };

  // A new terminal opens there, so this is more likely a slip than a wish.
  if (wish.worktree && isHomeOrAbove(job.project))
    throw new Misuse(
      `${fromHome(job.project)} is no project, so the task could not be undone. Go to the project, or add --here.`,
    );
  const repo = job.tree.git ? await locate(job.project) : undefined;
  if (!repo || !job.tree.head) {
    const cause = repo ? 'the repository has no commit yet' : 'the project is not in git';
    if (typeof wish.branch === 'string') throw new Failure(`It cannot have a branch: ${cause}. Leave out --branch.`);
    return { job, notes: [`It works in place, with no branch of its own: ${cause}.`] };
  }
  const name = typeof wish.branch === 'string' ? await freeName(repo, wish.branch, job) : ownBranchName(job.id);
  const branch = { name, from: job.tree.branch };
  if (!wish.worktree) return { job: { ...job, branch }, notes: [] };

  if (wish.after && homeOf(checkoutOf(wish.after)) !== homeOf(repo.top) && wish.after.tree.git) {
    const theirs = await locate(checkoutOf(wish.after));
    if (theirs?.commonDir !== repo.commonDir) {
      const note = `Job ${wish.after.id} is in another repository, so this task waits for it but starts from HEAD.`;
      const planned = await planBranch(job, { ...wish, after: undefined });
      return { ...planned, notes: [note, ...planned.notes] };
    }
  }
  await confirmCommitted(repo, job.project);
  const worktree = { path: join(homeOf(repo.top), TASK_TREES + job.id), checkout: repo.top };
  const launch = withLimitsOf(job.project, join(worktree.path, relative(repo.top, job.project)), job.setup.launch);
  const notes = await lacking(repo);
  return { job: { ...job, setup: { ...job.setup, launch }, branch: { ...branch, worktree } }, notes };
}

function refuseLackOf(after: Job, job: Job, { worktree }: Wish): void {
  refuseUndone(after);
  if (!worktree && after.branch?.worktree?.checkout === job.tree.top) {
    throw new Misuse(
      `Job ${after.id} works on a branch of its own, which your checkout will not have. Leave out --here, or --after.`,
    );
  }
}

/** A conversation keeps the branch that it is on, and a new time for a job keeps the branch that it was promised. */
function branchSoFar({ session, tree }: Job, wish: Wish): Branch | undefined {
  const { job, verdict } = entryOfSession(session.id) ?? {};
  const branch = job?.branch;
  if (!branch || (typeof wish.branch === 'string' && wish.branch !== branch.name)) return undefined;
  if (branch.worktree?.path === tree.top) return branch;
  const holds = branch.base ? branch.name === tree.branch : !verdict && !branch.worktree;
  return holds ? branch : undefined;
}

async function freeName(repo: Repository, name: string, job: Job): Promise<string> {
  // Git would expand @{-1} to an earlier branch's name.
  if ((await ask(repo, ['check-ref-format', '--branch', name])) !== name)
    throw new Misuse(`${quoted(name)} cannot be the name of a branch. Try one like fix/parser.`);
  // Git cannot keep both `a` and `a/b`, and on macOS neither `a` and `A`.
  const clashes = (other: string): boolean => {
    const [ours, theirs] = [`${name.toLowerCase()}/`, `${other.toLowerCase()}/`];
    return ours.startsWith(theirs) || theirs.startsWith(ours);
  };
  const remedy = 'Give --branch another name, or none.';
  const branches = shown(await git(repo, ['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).split('\n');
  const existing = branches.find(clashes);
  if (existing) throw new Failure(`The name ${name} is taken: a branch ${existing} already exists. ${remedy}`);
  const rival = liveJobs().find(
    (other) =>
      other.session.id !== job.session.id &&
      homeOf(checkoutOf(other)) === homeOf(repo.top) &&
      other.branch &&
      clashes(other.branch.name),
  );
  if (rival) throw new Failure(`The name ${name} is taken: job ${rival.id} will use ${rival.branch?.name}. ${remedy}`);
  return name;
}

/** Work trees lie side by side, so that removing one cannot take another with it. */
function homeOf(top: string): string {
  return worktreeAround(top) === top ? join(top, '../../..') : top;
}

async function confirmCommitted(repo: Repository, project: string): Promise<void> {
  const folder = relative(repo.top, project);
  if (folder && (await ask(repo, ['cat-file', '-e', `HEAD:${folder}`])) === undefined)
    throw new Failure(
      `Nothing in ${fromHome(project)} is committed, so a work tree would lack it. Commit, or add --here.`,
    );
}

async function lacking(repo: Repository): Promise<string[]> {
  const status = await readStatus(repo);
  const included = await includedFiles(repo, status);
  const copied = new Set([...included, ...included.flatMap(parentsOf)]);
  const missed = (paths: string[]): string =>
    someOf([...new Set(paths)].filter((path) => !NOT_MISSED.test(path) && !isOwnFile(path)).map(shown), 5);
  const changed = status.changes.map(({ path }) => path);
  const [uncommitted, secret] = [missed(changed), missed(changed.filter(hasSecretName))];
  const commit = secret ? `Commit it first, except what looks secret (${secret})` : 'Commit it first';
  const isSecret = (path: string): number => Number(/(^|\/)\.env/.test(path));
  const hasSettings = status.ignored.includes('.claude') && existsSync(join(repo.top, SETTINGS));
  const uncopied = [...status.ignored, ...(hasSettings ? [SETTINGS] : [])].filter((path) => !copied.has(path));
  const ignored = missed(uncopied.sort((a, b) => isSecret(b) - isSecret(a)));
  return [
    uncommitted && `Its work tree will lack your uncommitted work: ${uncommitted}. ${commit}, or use --here.`,
    ignored && `Its work tree will lack what git ignores: ${ignored}. List what it needs in .worktreeinclude.`,
    existsSync(join(repo.top, '.gitmodules')) && 'Its work tree starts with empty submodules.',
  ].filter((note): note is string => Boolean(note));
}
