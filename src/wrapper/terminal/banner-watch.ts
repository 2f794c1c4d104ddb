import { focusOf, isTurn, type ScreenRow } from '../../claude/sessions/prompt-box.ts';
import type { Limit } from '../../limits/limit.ts';
import { limitInText } from '../../limits/text.ts';
import type { Standing } from '../session-watch.ts';

type Known = { limit: Standing['limit']; copies: number; followed: boolean };

/**
 * Follows limits on the screen alone, for a Claude Code that has no registry or saves no transcript. The function that
 * it returns takes the screen, and when a prompt was last sent.
 */
export function bannerWatch(): (rows: ScreenRow[], sentAt: number, now: number) => Standing | undefined {
  let known: Known | undefined;
  return (rows, sentAt, now) => {
    const { on, top } = focusOf(rows);
    const lines = rows.slice(0, top).map(({ text }) => text);
    const from = (row: number, at: number): Limit | undefined => limitInText(lines.slice(row).join('\n'), at);
    // A list, such as that of old sessions, may quote anything.
    const limit = on === 'menu' ? undefined : from(0, now);
    if (limit) {
      const row = lines.findLastIndex((line, index) => line !== '' && from(index, now));
      const followed = lines.slice(row + 1).some(isTurn);
      const copies = lines.filter((line) => line === lines[row]).length;
      const lifted = (limit.resetsAt ?? Number.POSITIVE_INFINITY) <= now;
      // "Try again in 5s" reads the same only when it is read as of the same moment.
      const again = known && from(0, known.limit.at);
      if (known && again?.kind === known.limit.kind && again.resetsAt === known.limit.resetsAt) {
        const repeated = sentAt > known.limit.at && !followed && (known.followed || copies > known.copies);
        if (repeated && !(lifted && on === 'unknown')) known = { limit: { ...limit, at: now }, copies, followed };
        else known = { limit: known.limit, copies, followed };
      } else if (!followed && !(lifted && sentAt === 0)) known = { limit: { ...limit, at: now }, copies, followed };
    }
    // A banner that has vanished proves nothing: Claude Code removes it at the reset.
    if (!known) return undefined;
    return { limit: known.limit, answered: known.followed || (on === 'unknown' && sentAt > known.limit.at) };
  };
}
