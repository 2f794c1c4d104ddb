import type { JobEvent } from '../jobs/events.ts';
import type { Verdict } from '../jobs/verdict.ts';
import { describeEvent } from './describe-event.ts';

type Told = JobEvent & { sentence?: string };

/**
 * A job's events in the order recorded, each with a sentence unless another says the same. The list only ever grows at
 * its end, so it stops short of a run's end until what follows that is known.
 */
export function narrate(events: JobEvent[], verdict: Verdict | undefined): Told[] {
  const story: Told[] = [];
  const snapshots = new Set<string>();
  for (const [index, event] of events.entries()) {
    const told: Told = { ...event, sentence: describeEvent(event) };
    if (event.type === 'snapshot') {
      // Unchanged work keeps its last snapshot.
      if (snapshots.has(event.name)) told.sentence = undefined;
      snapshots.add(event.name);
    }
    if (event.type === 'run-end') {
      const sequel = whyAfter(events, index) ?? verdict?.reason;
      if (sequel === undefined) break;
      if (sequel.includes(event.why)) told.sentence = undefined;
    }
    story.push(told);
  }
  return story;
}

/** The reason given for the job's next move, if it has made one. */
function whyAfter(events: JobEvent[], index: number): string | undefined {
  for (let later = index + 1; later < events.length; later++) {
    const event = events[later];
    if (event?.type === 'wait' || event?.type === 'watch') return event.why;
    if (event?.type === 'run') return '';
  }
  return undefined;
}
