import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { vi } from 'vitest';
import { checkpoint } from '../../src/checkpoint/checkpoint.ts';
import { readEntry, saveJob } from '../../src/jobs/store.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { readWork } from '../../src/report/work.ts';
import { jobFile } from '../../src/state/paths.ts';
import { describeOutcome } from '../../src/undo/outcome.ts';
import { recordMove } from '../../src/undo/record.ts';
import { undoJob } from '../../src/undo/undo.ts';
import { filesIn } from '../snapshots/trees.ts';
import { aJob, aRun } from '../support/job.ts';
import { sandbox } from '../support/sandbox.ts';

/** The stash's log is its list, so that one stays. */
export const PRUNE = `git reflog expire --expire=now HEAD $(git branch --format='%(refname)'); git gc -q --prune=now`;

/** A project and a job whose attempts are shell scripts, recorded as a step records them. */
export function scripted(context, options) {
  const box = sandbox(context, options);
  vi.stubEnv('HOME', box.home);
  box.defer(() => vi.unstubAllEnvs());
  const tree = { top: box.project, git: true, at: 0 };
  const job = aJob({ project: box.project, tree, run: aRun({ attempts: 1 }) });
  saveJob(job);
  const sh = (script, env) =>
    execaSync('sh', ['-ec', `commit() { git add -A; git commit -qm "$1"; }\n${script}`], {
      cwd: box.project,
      env: { ...box.env, ...env },
      extendEnv: false,
    }).stdout;
  const end = () => writeVerdict(job.id, { state: 'done', at: Date.now(), reason: 'Finished.' });
  return {
    ...{ box, job, sh, end },
    save: () => saveJob(job),
    checkpoint: () => recordMove(job, 'checkpoint', box.env, () => checkpoint(box.project, 'Checkpoint', box.env)),
    attempt(script) {
      rmSync(jobFile(job.id, 'final'), { force: true });
      return recordMove(job, 'attempt', box.env, async () => (typeof script === 'string' ? sh(script) : script()));
    },
    async undo(flags = {}) {
      end();
      return describeOutcome(await undoJob(readEntry(job.id), flags, box.env));
    },
    work: () => readWork(job, Date.now()),
    read: (path) => (existsSync(join(box.project, path)) ? readFileSync(join(box.project, path), 'utf8') : undefined),
  };
}

/** All that a user could tell apart. */
export function stateOf(box) {
  const script =
    'git symbolic-ref -q HEAD; git rev-parse HEAD; git for-each-ref refs/heads refs/tags; git stash list --format=%H; git ls-files --stage -v';
  const options = { cwd: box.project, env: box.env, extendEnv: false, reject: false };
  return { files: filesIn(box.project), git: execaSync('sh', ['-c', script], options).stdout };
}
