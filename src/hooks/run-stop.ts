import { existsSync, rmSync } from 'node:fs';
import { recordEvent } from '../jobs/events.ts';
import { jobFile } from '../jobs/files.ts';
import { commits } from '../jobs/job.ts';
import { readVerdictIn } from '../run/prompt.ts';
import { uncommitted } from '../snapshots/repository.ts';
import { writeAtomic } from '../system/files.ts';
import { oneLine } from '../system/text.ts';
import { respond } from './shared/respond.ts';
import { stopAtCap } from './shared/run-caps.ts';
import { runningJob } from './shared/running-job.ts';

// Stop in a run. An agent that calls the task done with work uncommitted is sent back, once.
respond(async (input) => {
  const job = runningJob();
  const done = readVerdictIn(input.last_assistant_message ?? '').verdict?.says === 'done';
  const mark = jobFile(job.id, 'sent-back');
  const sentBackByGoal = input.stop_hook_active && !existsSync(mark);
  rmSync(mark, { force: true });
  // A goal's turns without tools pass through no other hook, even if each says that the task is done.
  if (!done || sentBackByGoal) return stopAtCap(job, input);
  if (!commits(job) || input.stop_hook_active || job.run?.checkpointFailure) return undefined;
  const paths = (await uncommitted(job.tree.top))
    .map(({ path }) => path)
    .filter((path) => !job.run?.leftOut.includes(path));
  if (paths.length === 0) return undefined;
  const named = paths.slice(0, 20).join(', ');
  recordEvent(job.id, { type: 'warning', text: `Sent the agent back to commit ${oneLine(named, 200)}` });
  const reason = `overtime: the run must end on a clean commit, and these are uncommitted: ${named}. Commit what belongs to the task, leave secrets out, and end with the OVERTIME line again.`;
  writeAtomic(mark, '', { durable: false });
  return { decision: 'block', reason };
});
