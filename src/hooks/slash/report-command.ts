import { dirname } from 'node:path';
import type { Session } from '../../claude/sessions/session.ts';
import { latestAround } from '../../jobs/choose.ts';
import { currentSession } from '../../jobs/job.ts';
import { entryOfSession } from '../../jobs/session-job.ts';
import { allEntries, findEntry } from '../../jobs/store.ts';
import { markRead } from '../../jobs/unread.ts';
import { markNightRead } from '../../report/night.ts';
import { buildNightReport } from '../../report/night-report.ts';
import { renderNight } from '../../report/night-terminal.ts';
import { buildReport } from '../../report/report.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { Misuse } from '../../system/errors.ts';
import { REPLY_WIDTH } from './reply-width.ts';

/** The reply to `/overtime report`: this session's job, else the repository's latest. It also takes an id, or `--all`. */
export async function reportCommand(session: Session, cwd: string, word?: string): Promise<string> {
  const all = allEntries();
  // Some keyboards turn two hyphens into a dash.
  if (/^(--|[—–])?all$/i.test(word ?? '')) {
    const night = await buildNightReport(all, Date.now());
    markNightRead(all);
    return `\n${renderNight(night, REPLY_WIDTH)}`;
  }
  if (word?.startsWith('-'))
    throw new Misuse("/overtime report takes a job's id, or --all. For a page, run overtime-ctl report --html.");
  const entry = word ? findEntry(word) : (entryOfSession(session.id) ?? latestAround(cwd, all));
  if (!entry) return 'This project has no job to report on. /overtime report --all shows those of others.';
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
