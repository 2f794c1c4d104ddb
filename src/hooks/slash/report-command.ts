import { dirname } from 'node:path';
import type { Session } from '../../claude/sessions/session.ts';
import { chosenEntry } from '../../jobs/choose.ts';
import { currentSession } from '../../jobs/job.ts';
import { entryOfSession } from '../../jobs/session-job.ts';
import { markRead } from '../../jobs/unread.ts';
import { buildReport } from '../../report/report.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { isWithin } from '../../system/paths.ts';
import { REPLY_WIDTH } from './reply-width.ts';

/** The reply to `/overtime report`: this session's job, else the project's latest. */
export async function reportCommand(session: Session, cwd: string): Promise<string> {
  const own = entryOfSession(session.id);
  const entry = own ?? chosenEntry(undefined, cwd);
  if (!own && entry.job && !isWithin(cwd, entry.job.tree.top)) {
    return 'This project has no job to report on. `overtime-ctl list --all` shows those of others.';
  }
  const report = await buildReport(entry, Date.now());
  const target = entry.job && currentSession(entry.job);
  // /resume finds the sessions that are stored beside this one.
  const beside = target && dirname(target.transcript) === dirname(session.transcript);
  const commands = report.commands.map((command) =>
    beside && command.name === 'continue' ? { ...command, steps: [`/resume ${target.id}`] } : command,
  );
  if (entry.verdict) markRead(entry.id);
  return `\n${renderTerminal({ ...report, commands }, REPLY_WIDTH)}`;
}
