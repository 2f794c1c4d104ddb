import { rmSync } from 'node:fs';
import { noteFork } from '../../budget/baseline.ts';
import { takeUpBudget } from '../../budget/carry-over.ts';
import { launchIn } from '../../claude/command-line/launch.ts';
import { claudeArguments } from '../../claude/command-line/own-arguments.ts';
import { claudePid } from '../../claude/command-line/own-process.ts';
import { isAttended, tellAgent } from '../../claude/hooks/payloads.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { isAround, isNews } from '../../jobs/choose.ts';
import { currentSession } from '../../jobs/job.ts';
import { describeState } from '../../jobs/outcome.ts';
import { beingParked, standIn } from '../../jobs/parked-terminal.ts';
import { entryOfSession } from '../../jobs/session-job.ts';
import { readNote, removeNote, writeNote } from '../../jobs/session-notes.ts';
import { hasEnded, readEntry } from '../../jobs/store.ts';
import { markRead, unreadJobs } from '../../jobs/unread.ts';
import { sweepIfNeeded } from '../../lifecycle/end/chores.ts';
import { processNotes, sessionFile } from '../../state/paths.ts';
import { oneLine } from '../../system/text.ts';
import { describeJobsAround, describeRunAround } from '../shared/jobs-around.ts';
import { respond } from '../shared/respond.ts';

respond(async (input) => {
  if (input.source === 'compact') return undefined;
  // A helper that was killed leaves its sign, and pids come round again. A live one writes it anew.
  rmSync(sessionFile(processNotes(claudePid()), 'module-helper'), { force: true });
  const parked = input.source === 'clear' && beingParked(claudePid(), Date.now());
  // The module does this too, unless it is restarted just now.
  if (parked) standIn(input.session_id, parked, Date.now());
  if (readNote(input.session_id, 'parked')) return undefined;
  const folder = process.env.CLAUDE_PROJECT_DIR ?? input.cwd;
  writeNote(input.session_id, 'launch', { ...launchIn(claudeArguments(folder), folder), folder });
  liftHandover(input.session_id);
  if (input.source === 'fork') noteFork(input.session_id, Date.now());
  const carried = takeUpBudget(sessionOf(input), Date.now());
  await sweepIfNeeded(Date.now());
  const running = describeRunAround(input.cwd);
  // The agent is told too, and in a script it is the only one who can be.
  const told = running ? tellAgent(input, `${running}\nLeave that to the user.`) : undefined;
  if (!isAttended()) return told;
  const news = [
    carried,
    emptyBudget(),
    waitingReports(input.cwd),
    input.source === 'clear' && describeJobsAround(input.cwd),
    running,
  ]
    .filter(Boolean)
    .join('\n');
  return news ? { ...told, systemMessage: news } : undefined;
});

/** A session that is loaded after its run has stopped shows the run's turns, so its prompts may go through. */
function liftHandover(sessionId: string): void {
  const entry = entryOfSession(sessionId);
  if (entry?.job && entry.state !== 'running' && currentSession(entry.job).id === sessionId)
    removeNote(sessionId, 'handover');
}

/** What a shell makes of `BURNSTOP_BUDGET=$5`. */
function emptyBudget(): string | undefined {
  if (process.env.BURNSTOP_BUDGET !== '') return undefined;
  return "overtime: BURNSTOP_BUDGET is empty, so it sets no cap. In a shell, write 5usd or '$5' in quotes.";
}

function waitingReports(cwd: string): string | undefined {
  const ended = unreadJobs()
    .filter(({ id, top }) => hasEnded(id) && isAround(cwd, top))
    .map(({ id }) => readEntry(id));
  for (const { id } of ended) markRead(id);
  const news = ended.filter(isNews);
  const [latest] = news.sort((a, b) => (b.verdict?.at ?? 0) - (a.verdict?.at ?? 0));
  if (!latest) return undefined;
  const more = news.length > 1 ? ` (and ${news.length - 1} more: /overtime report --all)` : '';
  return `overtime: a report is waiting. "${oneLine(latest.job?.task.summary ?? latest.id, 50)}" ended as ${describeState(latest)}. See /overtime report${more}`;
}
