import type { JobEvent } from '../jobs/events.ts';
import { describeLimit } from '../limits/limit.ts';
import { formatClock } from '../system/clock.ts';
import { oneLine } from '../system/text.ts';

/** An event in a sentence. The usage figures are for plots, and have none. */
export function describeEvent(event: JobEvent): string | undefined {
  switch (event.type) {
    case 'wait':
      return `Waiting until ${formatClock(event.until, event.at)}: ${event.why}`;
    case 'watch':
      return `Standing by: ${event.why}`;
    case 'run':
      return event.attempt === 1 ? 'Began work' : `Resumed again (attempt ${event.attempt})`;
    case 'run-end':
      return `Stopped: ${event.why}`;
    case 'limit':
      return `Hit the ${describeLimit(event)}${event.resetsAt ? `, which resets at ${formatClock(event.resetsAt, event.at)}` : ''}`;
    case 'fallback':
      return `Went on with the fallback model, ${event.model}, while the session's own was at its limit`;
    case 'snapshot':
      // Unchanged work keeps an earlier snapshot, so this one may not be new.
      return `The project as it stood is in snapshot ${event.name}`;
    case 'checkpoint':
      return `Committed your work as ${event.sha.slice(0, 7)}${event.leftOut.length > 0 ? `, leaving out ${oneLine(event.leftOut.join(', '), 200)}` : ''}`;
    case 'refusal':
      return `Refused ${event.tool}: ${oneLine(event.input, 120)}`;
    case 'verify':
      return `\`${oneLine(event.command, 120)}\` ${event.failure ?? 'passed'}`;
    case 'killed':
      return `Killed, ${event.unfinished ? 'unfinished' : 'left running'}: ${oneLine(event.command, 200)}`;
    case 'reply':
      return `You replied: ${oneLine(event.text, 200)}`;
    case 'warning':
      return event.text;
    case 'windows':
      return undefined;
  }
}
