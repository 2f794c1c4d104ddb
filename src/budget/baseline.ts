import * as v from 'valibot';
import type { Session } from '../claude/sessions/session.ts';
import { usageFiles } from '../claude/transcript/usage-files.ts';
import { currentReading } from '../meter/cache.ts';
import { advance, emptyReading } from '../meter/reading.ts';
import { addTo, type Tally } from '../meter/tally.ts';
import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const number = v.number();

/** Where a budget's count begins. */
export const Start = v.object({
  /** What the session had used by then. */
  baseline: v.record(v.string(), v.tuple([number, number, number, number, number, number])),
  /** The moment, if nothing was written yet. A fork writes the history that it inherits only with its first prompt. */
  since: v.optional(number),
});
export type Start = v.InferOutput<typeof Start>;

export function startingNow(transcript: string): Start {
  const { tally } = currentReading(transcript);
  return { baseline: tally, since: Object.keys(tally).length ? undefined : Date.now() };
}

/** For a budget on the whole session. A fork's begins where it left its parent. */
export function startOfSession(sessionId: string): Start {
  return parseIfValid(Start, readText(forkFile(sessionId))) ?? { baseline: {} };
}

export function noteFork(sessionId: string, now: number): void {
  writeAtomic(forkFile(sessionId), JSON.stringify({ version: 1, baseline: {}, since: now }));
}

/** What is to be left out of the session's tally. */
export function baselineOf({ id, transcript }: Session, { baseline, since }: Start): Tally {
  if (since === undefined) return baseline;
  const path = sessionFile(id, 'budget-inherited.json');
  const known = parseIfValid(Start, readText(path));
  if (known?.since === since) return known.baseline;

  const inherited: Tally = {};
  let complete = false;
  advance(emptyReading(), usageFiles(transcript), (at, rate, counts) => {
    if (at < since) addTo(inherited, rate, counts);
    else complete = true;
  });
  if (complete) writeAtomic(path, JSON.stringify({ version: 1, baseline: inherited, since }), { durable: false });
  return inherited;
}

function forkFile(sessionId: string): string {
  return sessionFile(sessionId, 'forked.json');
}
