import { readEvents, recordEvent } from '../jobs/events.ts';
import { clip } from '../system/text.ts';

/** A tool call that was not let through, and what it was about. */
export type Denial = { tool: string; subject: string };

export function recordRefusal(
  id: string,
  { tool, subject }: Denial,
  reason: string,
  redact: (text: string) => string,
): void {
  recordEvent(id, { type: 'refusal', tool, input: shown(subject, redact), reason: redact(reason) });
}

/** Claude Code lists the guard's refusals among its own, and those are on record already. */
export function recordDenials(id: string, denials: Denial[], redact: (text: string) => string): void {
  const known = new Set(readEvents(id).flatMap((event) => ('tool' in event ? `${event.tool} ${event.input}` : [])));
  for (const denial of denials) {
    const key = `${denial.tool} ${shown(denial.subject, redact)}`;
    if (!known.has(key)) recordRefusal(id, denial, "Claude Code's permissions did not allow it.", redact);
    known.add(key);
  }
}

function shown(subject: string, redact: (text: string) => string): string {
  return clip(redact(subject), 500);
}
