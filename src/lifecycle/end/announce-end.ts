import { announce, type News } from '../../jobs/announce.ts';
import { recallSecrets } from '../../jobs/blanking.ts';
import { describeEnd } from '../../jobs/outcome.ts';
import type { Entry } from '../../jobs/store.ts';
import type { FinalState } from '../../jobs/verdict.ts';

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
  // The user must hear of the end even if the commits cannot be read.
  const leak = await leakIn(entry).catch(() => undefined);
  const lines = [leak, describeEnd(entry), `Details: overtime-ctl report ${id}`];
  await announce(event, job?.project, lines.filter(Boolean).join('\n'));
}

/** The user may push without opening the report. */
async function leakIn(entry: Entry): Promise<string | undefined> {
  if (!entry.job?.run || !entry.job.tree.git) return undefined;
  const [{ buildReport }, { leakWarning }] = await Promise.all([
    import('../../report/report.ts'),
    import('../../report/wording.ts'),
  ]);
  return leakWarning(await buildReport(entry, Date.now()));
}
