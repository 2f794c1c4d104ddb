import { type HookInput, type HookReply, stop, tellAgent } from '../../claude/hooks/payloads.ts';
import { commitsSinceSync } from '../../git/commit-count.ts';
import { commits, type Job } from '../../jobs/job.ts';
import { takeReplies } from '../../jobs/replies.ts';
import { repliesFor } from '../../run/briefing/prompt.ts';
import { jobFile } from '../../state/paths.ts';
import { writeOnce } from '../../system/files.ts';
import { respond } from '../shared/respond.ts';
import { stopAtCap } from '../shared/run-caps.ts';
import { runningJob } from '../shared/running-job.ts';

const COMMITS_PER_CHECK = 3;

// PostToolBatch in a run.
respond(async (input) => {
  const job = runningJob();
  return (
    stopAtCap(job, input) ??
    tell(input, [await secretCheck(job, input), driftCheck(job, input), newReplies(job, input)])
  );
}, stop);

function tell(input: HookInput, news: (string | undefined)[]): HookReply | undefined {
  const text = news.filter(Boolean).join('\n\n');
  return text ? tellAgent(input, `overtime: ${text}`) : undefined;
}

/** The subagent at work hears them too, since its manager's next step may be an hour away. */
function newReplies({ id }: Job, input: HookInput): string | undefined {
  const replies = takeReplies(id, input.agent_id ? 'subagent' : 'manager');
  return replies.length > 0 ? repliesFor(replies) : undefined;
}

/** The report names a secret too, so a failure here need not stop the run. */
async function secretCheck(job: Job, input: HookInput): Promise<string | undefined> {
  if (!job.tree.git || !ranCommand(input, /commit|cherry-pick|merge/)) return undefined;
  const { committedSecrets } = await import('../../run/committed-secrets.ts');
  return committedSecrets(job).catch(() => undefined);
}

/** A subagent may have run any. */
function ranCommand({ tool_calls = [] }: HookInput, words: RegExp): boolean {
  return tool_calls.some(
    ({ tool_name, tool_input }) =>
      tool_name === 'Agent' || (tool_name === 'Bash' && words.test(JSON.stringify(tool_input))),
  );
}

/** Shows the task again at every third commit: once to the subagent that made it, and once to the manager. */
function driftCheck(job: Job, input: HookInput): string | undefined {
  if (!commits(job) || !ranCommand(input, /git|commit/)) return undefined;
  const made = commitsSinceSync(job.tree.top, job.run?.base);
  const round = Math.floor(made / COMMITS_PER_CHECK);
  const mark = jobFile(job.id, `anchor-${round}-${input.agent_id ? 'subagent' : 'manager'}`);
  if (round === 0 || !writeOnce(mark, '', { durable: false })) return undefined;
  const advice = "Check the work against the task and the user's replies, and turn back if it has drifted.";
  return `this run has made ${made} commits. ${advice}\n<task>\n${job.task.text}\n</task>`;
}
