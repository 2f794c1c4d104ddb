import * as v from 'valibot';
import { type Reading, SLOT } from '../meter/reading.ts';
import { SECOND } from '../system/clock.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { accountDir, WINDOWS } from './windows.ts';

/** The share of a window at which overtime warns, and for which `warnAt` tokens stand. */
export const WARN_PERCENT = 95;
const DEFAULT_WARN_AT = 90_000;
const SHARE_EVERY = 15 * SECOND;

type Slots = Reading['slots'];

/**
 * A guess at the 5-hour window, from this session's recent tokens and those that other sessions' status lines have
 * shared. A share that is lost to a race is written again at a later refresh.
 */
export function estimatePercent(sessionId: string, slots: Slots, warnAt: number | undefined, now: number): number {
  const shares = v.object({
    version: v.literal(1),
    sessions: v.record(v.string(), v.object({ at: v.number(), slots: v.custom<Slots>(Boolean) })),
  });
  const path = `${accountDir()}/recent.json`;
  const { [sessionId]: shared, ...rest } = parseIfValid(shares, readText(path))?.sessions ?? {};
  const others = Object.entries(rest).filter(([, share]) => share.at > now - WINDOWS.fiveHour.length);
  const own = recentTokens(slots, now);
  const due = !shared || Math.abs(now - shared.at) >= SHARE_EVERY;
  if (due && own !== recentTokens(shared?.slots ?? {}, now)) {
    const sessions = { ...Object.fromEntries(others), [sessionId]: { at: now, slots } };
    writeAtomic(path, JSON.stringify({ version: 1, sessions }), { durable: false });
  }
  const tokens = others.reduce((sum, [, share]) => sum + recentTokens(share.slots, now), own);
  return Math.min(100, (tokens * WARN_PERCENT) / (warnAt ?? DEFAULT_WARN_AT));
}

function recentTokens(slots: Slots, now: number): number {
  let tokens = 0;
  const newest = Math.ceil(now / SLOT);
  for (let slot = Math.floor((now - WINDOWS.fiveHour.length) / SLOT); slot <= newest; slot++)
    tokens += slots[slot] ?? 0;
  return tokens;
}
