import * as v from 'valibot';
import { claudeDir } from '../claude/config/folders.ts';
import { stateFile } from '../state/paths.ts';
import { DAY, formatMoment, HOUR, MINUTE } from '../system/clock.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { hashName } from '../system/hash.ts';
import { parseIfValid } from '../system/json.ts';

type Window = { percent: number; resetsAt: number };
export type Windows = { fiveHour?: Window; sevenDay?: Window };
type WindowName = keyof Windows;

export const WINDOWS = {
  fiveHour: { label: '5-hour', length: 5 * HOUR, recent: HOUR },
  sevenDay: { label: 'weekly', length: 7 * DAY, recent: DAY },
};
export const WINDOW_NAMES = Object.keys(WINDOWS) as WindowName[];

const Tracked = v.object({
  percent: v.number(),
  resetsAt: v.number(),
  /** When each whole percent was first seen. Checked loosely, as the status line reads this on every refresh. */
  history: v.custom<[at: number, percent: number][]>(Array.isArray),
});
type Tracked = v.InferOutput<typeof Tracked>;

const Store = v.object({
  version: v.literal(1),
  fiveHour: v.optional(Tracked),
  sevenDay: v.optional(Tracked),
  /** What each of the latest sessions reported last. */
  reports: v.custom<[sessionId: string, windows: Windows][]>(Array.isArray),
});
type Store = v.InferOutput<typeof Store>;

const SESSIONS_KEPT = 32;

/** Holds what is known of the account behind this Claude config folder. */
export function accountDir(): string {
  return `${stateFile('usage')}/${hashName(claudeDir())}`;
}

/**
 * Takes in the server's figures and returns all that is now known. An idle session repeats old figures, so these only
 * ever move forward, unless a session is seen to change its own: that is news, even after /login or an early reset.
 */
export function recordWindows(windows: Windows, now: number, sessionId?: string): Windows {
  const store = load();
  const before = JSON.stringify(store);
  const last = store.reports.find(([id]) => id === sessionId)?.[1];
  for (const name of WINDOW_NAMES) {
    const seen = windows[name];
    if (!seen || !isPlausible(seen, name, now) || (last && same(seen, last[name]))) continue;
    const known = store[name];
    if (last || !known || known.resetsAt <= now || isLater(seen, known)) store[name] = follow(known, seen, now);
  }
  if (sessionId && JSON.stringify(last) !== JSON.stringify(windows)) {
    store.reports = store.reports.filter(([id]) => id !== sessionId).slice(1 - SESSIONS_KEPT);
    store.reports.push([sessionId, windows]);
  }
  const after = JSON.stringify(store);
  if (after !== before) writeAtomic(storeFile(), after, { durable: false });
  return current(store, now);
}

export function readWindows(now: number): Windows {
  return current(load(), now);
}

/** The first limit that will strike before its window resets, if use goes on as it has lately. */
export function forecast(now: number): { window: WindowName; at: number } | undefined {
  const store = load();
  const strikes = WINDOW_NAMES.flatMap((window) => {
    const at = store[window] && strikeTime(store[window], WINDOWS[window].recent, now);
    return at ? [{ window, at }] : [];
  });
  return strikes.sort((a, b) => a.at - b.at)[0];
}

/** Lines for `status`. None if nothing is known. */
export function describeWindows(now: number): string[] {
  const windows = readWindows(now);
  const lines = WINDOW_NAMES.flatMap((name) => {
    const window = windows[name];
    if (!window) return [];
    return `${Math.floor(window.percent)}% of the ${WINDOWS[name].label} limit used, resets ${formatMoment(window.resetsAt, now)}`;
  });
  const strike = forecast(now);
  if (strike)
    lines.push(`At this rate the ${WINDOWS[strike.window].label} limit strikes ${formatMoment(strike.at, now)}`);
  return lines;
}

function strikeTime({ percent, resetsAt, history }: Tracked, recent: number, now: number): number | undefined {
  const [first, from] = history.findLast(([at]) => at <= now - recent) ?? history[0] ?? [now, percent];
  const span = Math.min(now - first, recent);
  if (percent >= 100 || percent - from < 1 || span < recent / 12) return undefined;
  const at = Math.round(now + ((100 - percent) / (percent - from)) * span);
  return at < resetsAt ? at : undefined;
}

/** Claude Code has been seen to put a time in the percentage, and clamping that would fake a limit. */
function isPlausible({ percent, resetsAt }: Window, name: WindowName, now: number): boolean {
  return percent >= 0 && percent <= 200 && resetsAt > now && resetsAt < now + WINDOWS[name].length + DAY;
}

function same(a: Window, b: Window | undefined): boolean {
  return a.percent === b?.percent && a.resetsAt === b.resetsAt;
}

function samePeriod(a: Window, b: Window): boolean {
  return Math.abs(a.resetsAt - b.resetsAt) <= MINUTE;
}

function isLater(seen: Window, known: Window): boolean {
  return samePeriod(seen, known) ? seen.percent > known.percent : seen.resetsAt > known.resetsAt;
}

function follow(known: Tracked | undefined, seen: Window, now: number): Tracked {
  const percent = Math.min(seen.percent, 100);
  const history = known && samePeriod(seen, known) ? known.history.filter(([, earlier]) => earlier <= percent) : [];
  if (Math.floor(percent) > (history.at(-1)?.[1] ?? -1)) history.push([now, percent]);
  return { percent, resetsAt: seen.resetsAt, history };
}

function current(store: Store, now: number): Windows {
  const windows: Windows = {};
  for (const name of WINDOW_NAMES) {
    const known = store[name];
    if (known && known.resetsAt > now) windows[name] = { percent: known.percent, resetsAt: known.resetsAt };
  }
  return windows;
}

function load(): Store {
  return parseIfValid(Store, readText(storeFile())) ?? { version: 1, reports: [] };
}

function storeFile(): string {
  return `${accountDir()}/windows.json`;
}
