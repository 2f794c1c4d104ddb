import { existsSync, rmSync } from 'node:fs';
import { execaSync } from 'execa';
import { vi } from 'vitest';
import { inspect } from '../../src/git/repository.ts';
import { readEntry, saveJob } from '../../src/jobs/store.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { jobDir } from '../../src/state/paths.ts';
import { describeOutcome } from '../../src/undo/outcome.ts';
import { recordMove } from '../../src/undo/record.ts';
import { enterWorktree } from '../../src/worktrees/enter.ts';
import { planBranch } from '../../src/worktrees/plan.ts';
import { tendWorktrees } from '../../src/worktrees/tend.ts';
import { undoWhole } from '../../src/worktrees/undo.ts';
import { aJob, aRun } from '../support/job.ts';
import { sandbox } from '../support/sandbox.ts';

/** A project whose tasks are shell scripts, planned, entered and recorded as a step does it. */
export function tasks(context, options) {
  const box = sandbox(context, options);
  for (const [name, value] of Object.entries({ HOME: box.home, PATH: box.env.PATH })) vi.stubEnv(name, value);
  box.defer(() => vi.unstubAllEnvs());
  const sh = (script, cwd = box.project) =>
    execaSync('sh', ['-ec', `commit() { git add -A; git commit -qm "$1"; }\n${script}`], {
      cwd,
      env: box.env,
      extendEnv: false,
    }).stdout;
  const plan = async (id, wish = { worktree: true }, project = box.project) => {
    const tree = { top: project, ...(await inspect(project)), at: 0 };
    const session = { id: `session-${id}`, transcript: '/nowhere' };
    return planBranch(aJob({ id, session, project, tree: { ...tree, git: 'head' in tree } }), wish);
  };
  const run = async (planned, script, after) => {
    const entered = await enterWorktree(planned, box.env, after);
    const started = { ...entered, run: aRun({ session: entered.session }) };
    await recordMove(started, 'attempt', box.env, async () => sh(script, started.project));
    const job = { ...started, tree: { ...started.tree, ...(await inspect(started.project)) } };
    saveJob(job);
    writeVerdict(job.id, { state: 'done', at: Date.now(), reason: 'Finished.' });
    return job;
  };
  return {
    ...{ box, sh, plan, run },
    task: async (id, script, after) => run((await plan(id)).job, script, after),
    undo: async ({ id }, flags = {}) => describeOutcome(await undoWhole(readEntry(id), flags, box.env)),
    prune: ({ id }) => rmSync(jobDir(id), { recursive: true }),
    /** Sweeps, and returns the ids of those that still have their work tree. */
    async left(jobs, thorough = false) {
      context.expect(await tendWorktrees(Date.now(), thorough)).toEqual([]);
      return jobs.filter(({ tree }) => existsSync(tree.top)).map(({ id }) => id);
    },
  };
}
