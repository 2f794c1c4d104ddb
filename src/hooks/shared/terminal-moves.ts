import { claudePid } from '../../claude/command-line/own-process.ts';
import { typesOurCommand } from '../../claude/config/slash-commands.ts';
import { openSessions } from '../../claude/sessions/registry.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { currentSession, type Job } from '../../jobs/job.ts';
import { parseLogEntry } from '../../jobs/log.ts';
import { describeEnd } from '../../jobs/outcome.ts';
import { beginParking, beingParked, endParking, standIn } from '../../jobs/parked-terminal.ts';
import { entryOfSession, successorOf } from '../../jobs/session-job.ts';
import { readNote } from '../../jobs/session-notes.ts';
import type { Entry } from '../../jobs/store.ts';
import { jobFile } from '../../state/paths.ts';
import { formatClock, SECOND } from '../../system/clock.ts';
import { linesBackward } from '../../system/lines.ts';
import { oneLine, printable } from '../../system/text.ts';
import { handoverNotice, takeBack } from './handover.ts';
import type { Answer, Move, Questions } from './module-protocol.ts';

const KEPT = 'Your prompt was not sent, and is back in the box.';
const PARKED = 'Nothing is lost. The conversation comes back here when the run ends, or at /overtime cancel.';
/** A job that was cancelled or killed may never record that its run has stopped. */
const WIND_DOWN = 5 * SECOND;

/** What a terminal is to do whose conversation a run has, or has had. With a `prompt`, only the `hold` is acted on. */
export function nextMove({ session, doing, prompt }: Questions['terminal'][0], now: number): Move {
  const parkedFor = readNote(session.id, 'parked')?.session;
  const notice = handoverNotice(session.id);
  if ((!notice && !parkedFor) || typesOurCommand(prompt)) return {};
  const latest = successorOf(parkedFor ?? session);
  const entry = entryOfSession(latest.id);

  if (notice && !notice.ended && entry?.job) {
    const shown = { status: progressOf(entry.job, now), hold: `${notice.text}\n${KEPT}` };
    const inTheWay = latest.id === session.id && entry.job.phase.state === 'running' && prompt === undefined;
    if (inTheWay && doing === 'permission') return { ...shown, do: 'interrupt' };
    if (!inTheWay || doing !== 'idle') return shown;
    beginParking(claudePid(), session, now);
    return { ...shown, do: 'park' };
  }

  const writers = openSessions().filter(({ id }) => id === latest.id).length - Number(latest.id === session.id);
  if (isWindingDown(entry, now) || (writers === 0 && (doing !== 'idle' || prompt !== undefined))) {
    const status = 'The run has ended. Its work is loaded here as soon as this terminal is free.';
    return { status, hold: `${status}\n${KEPT}` };
  }
  // Two terminals on one conversation would lose turns.
  return writers > 0 ? { status: 'This conversation is open elsewhere.' } : { do: { load: latest.id } };
}

export function afterMove({ from, to }: Questions['moved'][0]): Answer<'moved'> {
  const parking = beingParked(claudePid(), Date.now());
  const parked = to !== undefined && parking?.id === from.id;
  if (parked) standIn(to, from, Date.now());
  endParking(claudePid());
  if (parked) return { news: PARKED };
  if (to) return { news: welcomeBack(from, to) };
  return { news: parking ? undefined : handoverNotice(from.id)?.text };
}

function welcomeBack(from: Session, to: string): string | undefined {
  const entry = entryOfSession(to);
  // An empty session keeps its notes, and leads to the conversation whenever it is opened.
  if (!readNote(from.id, 'parked')) takeBack(from.id);
  if (!entry?.job?.run || !entry.verdict || currentSession(entry.job).id !== to) return undefined;
  takeBack(to);
  return printable(`The run's work is above. ${describeEnd(entry)}\nThe full story: /overtime report`);
}

function isWindingDown(entry: Entry | undefined, now: number): boolean {
  return entry?.verdict !== undefined && !entry.job?.run?.endedAt && now - entry.verdict.at < WIND_DOWN;
}

function progressOf({ id, phase, dueAt }: Job, now: number): string {
  const head = `Job ${id} has this conversation`;
  if (phase.state === 'waiting') return `${head}, and goes on at ${formatClock(dueAt, now)}.`;
  for (const line of linesBackward(jobFile(id, 'run.jsonl'), ['"type":"say"', '"type":"call"'])) {
    const last = parseLogEntry(line);
    if (last) return `${head}. ${formatClock(last.at, now)} ${oneLine(`${last.tool ?? ''} ${last.text}`.trim(), 80)}`;
  }
  return `${head}.`;
}
