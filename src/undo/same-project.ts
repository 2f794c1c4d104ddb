import { existsSync } from 'node:fs';
import { gitEnv } from '../git/environment.ts';
import { currentSession, type Job } from '../jobs/job.ts';
import { type Project, repositoryOf } from '../snapshots/project.ts';
import { Failure } from '../system/errors.ts';
import { hasCommit } from './graph.ts';

/** Before anything is committed: the conversation must still exist, and the folder hold the job's own repository. */
export async function confirmProject(job: Job, env: NodeJS.ProcessEnv): Promise<void> {
  const { transcript } = currentSession(job);
  // A task can begin its conversation.
  if (!job.queue && !existsSync(transcript)) {
    throw new Failure(`The session's transcript is gone (${transcript}), so nothing was run. Schedule a new session.`);
  }
  const { top, head } = job.tree;
  const repo = await repositoryOf(projectOf(job, env));
  if (repo && head && !(await hasCommit(repo, head))) {
    throw new Failure(
      `Another repository now lies at ${top}: it lacks commit ${head.slice(0, 7)}. Nothing was run. Schedule the job again if you want it there.`,
    );
  }
}

export function projectOf({ tree }: Job, env: NodeJS.ProcessEnv = process.env): Project {
  return { top: tree.top, env: gitEnv(env) };
}
