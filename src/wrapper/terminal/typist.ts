import { setTimeout as sleep } from 'node:timers/promises';
import { type Focus, focusOf } from '../../claude/sessions/prompt-box.ts';
import { SECOND } from '../../system/clock.ts';
import { printable } from '../../system/text.ts';
import { waitFor } from '../../system/wait.ts';
import type { View } from './screen.ts';

/** The place at the wrapped program's terminal, which the wrapper shares with the user. */
export type Terminal = {
  pid: number;
  startedAt: number;
  /** When the user last pressed any key, and Enter. */
  keyAt: number;
  enterAt: number;
  outputAt: number;
  view(): Promise<View>;
  press(keys: string): void;
};

type TypingRequest = {
  text: string;
  /** Whether a screen with no prompt box on it may be typed at. */
  blind: boolean;
  /** Asked again just before Enter. */
  wanted(): Promise<boolean>;
  began(sentAt: number): Promise<boolean>;
};

const REDRAW = 5 * SECOND;
const TURN_START = 10 * SECOND;
/** Enter that follows the text any sooner is taken for part of a paste. */
const BEFORE_ENTER = 300;
const IN_THE_WAY: Record<Focus['on'], string> = {
  draft: 'a half-written prompt is in the way',
  menu: 'a menu is open',
  'limit-menu': 'the limit menu did not close',
  unknown: 'the prompt is not on the screen',
  'empty-prompt': 'the prompt did not take the text',
};

/** Sends the text as a prompt. Returns why no turn began, if none did. Only Esc is ever pressed in a menu. */
export async function typeResume(
  seat: Terminal,
  { text, blind, wanted, began }: TypingRequest,
): Promise<string | undefined> {
  const { keyAt } = seat;
  const focus = async (): Promise<Focus['on']> => focusOf((await seat.view()).rows).on;
  const reaches = async (on: Focus['on']): Promise<boolean> => [on, blind && 'unknown'].includes(await focus());
  const obstacle = async (on: Focus['on']): Promise<string | undefined> => {
    if (!(await waitFor(() => reaches(on), REDRAW))) return IN_THE_WAY[await focus()];
    return seat.keyAt === keyAt ? undefined : 'you are typing';
  };

  if ((await focus()) === 'limit-menu') seat.press('\x1b');
  const before = await obstacle('empty-prompt');
  if (before) return before;

  // As a paste it is text even in Vim's normal mode, and may have several lines.
  const safe = printable(text);
  seat.press((await seat.view()).bracketedPaste ? `\x1b[200~${safe}\x1b[201~` : safe.replace(/\s/g, ' '));
  for (let presses = 0; presses < 2; presses++) {
    await sleep(BEFORE_ENTER);
    const after = await obstacle('draft');
    if (after) return after;
    if (!(await wanted())) {
      seat.press('\x7f'.repeat(safe.length));
      return 'something else has resumed it';
    }
    const sentAt = Date.now();
    seat.press('\r');
    if (await waitFor(() => began(sentAt), TURN_START, 100)) return undefined;
    if ((await focus()) !== 'draft') break;
  }
  return 'the text was typed, but no turn began';
}
