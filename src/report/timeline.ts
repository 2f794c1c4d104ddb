import type { JobEvent, Refusal } from '../jobs/events.ts';
import { describeState } from '../jobs/outcome.ts';
import type { Entry } from '../jobs/store.ts';
import { narrate } from './narration.ts';

type Moment = { at: number; type: JobEvent['type'] | 'end'; text: string };
export type Span = { kind: 'wait' | 'watch' | 'run'; from: number; to: number };

export type Timeline = {
  timeline: Moment[];
  /** In order of time, up to the job's end or the present. */
  spans: Span[];
  refusals: Omit<Refusal, 'type'>[];
  /** Commands that still ran when a run ended. */
  killed: { at: number; command: string; unfinished: boolean }[];
  /** Percentages of the usage windows. */
  windows: { at: number; fiveHour?: number; sevenDay?: number }[];
};

export function timelineOf(recorded: JobEvent[], entry: Entry, now: number): Timeline {
  const { verdict } = entry;
  // A limit is recorded once it is planned for, under the time when it struck.
  const events = narrate(recorded, verdict).sort((a, b) => a.at - b.at);
  const last = events.at(-1)?.at ?? 0;
  const timeline = events.flatMap(({ at, type, sentence }): Moment[] =>
    sentence && type !== 'refusal' ? [{ at, type, text: sentence }] : [],
  );
  if (verdict?.at) timeline.push({ at: verdict.at, type: 'end', text: `Ended as ${describeState(entry)}` });
  return {
    timeline,
    spans: spansOf(events, Math.max(last, verdict?.at ?? now)),
    refusals: events.flatMap(({ type, sentence, ...event }) => ('tool' in event ? [event] : [])),
    killed: events.flatMap(({ type, sentence, ...event }) => ('unfinished' in event ? [event] : [])),
    windows: events.flatMap((event) =>
      event.type === 'windows' ? [{ at: event.at, fiveHour: event.fiveHour, sevenDay: event.sevenDay }] : [],
    ),
  };
}

function spansOf(events: JobEvent[], end: number): Span[] {
  const spans: Span[] = [];
  let open: Span | undefined;
  for (const { type, at } of events) {
    const begins = type === 'run' || ((type === 'wait' || type === 'watch') && type !== open?.kind);
    if (!begins && type !== 'run-end') continue;
    if (open) open.to = at;
    open = begins ? { kind: type, from: at, to: end } : undefined;
    if (open) spans.push(open);
  }
  return spans;
}
