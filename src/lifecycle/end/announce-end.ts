import { announce, type News } from '../../jobs/announce.ts';
import { learnSecretsOf, recallSecrets } from '../../jobs/blanking.ts';
import { checkoutOf } from '../../jobs/branch.ts';
import { describeEnd } from '../../jobs/outcome.ts';
import type { Entry } from '../../jobs/store.ts';
import type { FinalState } from '../../jobs/verdict.ts';
import { leaksOf, leakWarning } from '../../report/leaks.ts';

/** An ending that the user brought about is no news. */
const ENDINGS: Partial<Record<FinalState, News>> = {
  done: 'finished',
  blocked: 'needs-you',
  halted: 'needs-you',
  missed: 'missed',
  failed: 'failed',
};

export async function announceEnd(entry: Entry): Promise<void> {
  const { id, job, verdict } = entry;
  recallSecrets(id);
  const event = verdict && ENDINGS[verdict.state];
  if (!event) return;
  if (job?.run) learnSecretsOf(job);
  // The user may push without opening the report, and must hear of the end even if the commits cannot be read.
  const leaks = job?.run && job.tree.git ? await leaksOf(job).catch(() => []) : [];
  // A project may have many tasks in one night.
  const which = job?.queue && `Task: ${job.task.summary}`;
  const lines = [leakWarning(leaks), describeEnd(entry), which, `Details: overtime-ctl report ${id}`];
  await announce(
    event,
    job && (job.branch?.worktree ? checkoutOf(job) : job.project),
    lines.filter(Boolean).join('\n'),
  );
}
