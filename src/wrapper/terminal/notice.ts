import { oneLine } from '../../system/text.ts';
import type { View } from './screen.ts';

type Notice = { show(text: string | undefined, view: View): void; hide(): void };

/**
 * One line drawn on a blank row. It must be hidden before the program's next output is passed on: then the program
 * always draws on the very screen that it left.
 */
export function newNotice(write: (codes: string) => void): Notice {
  let shown: { text: string; up: number } | undefined;
  // Moves are relative, as the program did not start at the top of the real screen. A long line is cut, not wrapped.
  const draw = (up: number, text: string): void =>
    write(`\x1b7${up ? `\x1b[${up}A` : ''}\r\x1b[0m\x1b[2K\x1b[?7l${text}\x1b[?7h\x1b8`);
  const hide = (): void => {
    if (shown) draw(shown.up, '');
    shown = undefined;
  };
  return {
    hide,
    show(text, { rows, cols, cursorRow }) {
      if (text === shown?.text) return;
      hide();
      const row = rows.findLastIndex((each, index) => index <= cursorRow && each.text === '');
      if (text === undefined || row < 0) return;
      shown = { text, up: cursorRow - row };
      draw(shown.up, `\x1b[1m  ${oneLine(`overtime: ${text}`, cols - 3)}`);
    },
  };
}
