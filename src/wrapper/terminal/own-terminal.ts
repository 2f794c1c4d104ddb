import { spawnSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { isatty, ReadStream } from 'node:tty';
import type { Size } from './pty.ts';

/** `take` puts the terminal in raw mode, and `release` puts it back as it was. */
export type Keyboard = { keys: ReadStream; take(): void; release(): void };

/** Turns off the mouse, focus and paste reports and the keyboard protocols, and shows the cursor. */
const PLAIN_MODES =
  '\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[<u\x1b[>4m\x1b[0m\x1b[?25h';
/** Focus, mouse, cursor and colour reports, and answers to queries: the terminal sends these by itself. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal input is made of them
const REPORT = /\x1b(?:\[(?:[IO]|[<?>][\d;$]*[a-zA-Z]|[\d;]+[Rtn])|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))/g;

export function terminalSize(): Size {
  return { cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

/** With stdin piped the keys still come from the terminal, as they do for Claude Code itself. */
export function openKeyboard(): Keyboard {
  const fd = isatty(0) ? 0 : 1;
  const keys = fd === 0 ? process.stdin : new ReadStream(openSync('/dev/tty', 'r'));
  return {
    keys,
    take() {
      keys.setRawMode(true);
      // Node's raw mode still turns each line feed into two bytes. Leaving that mode undoes this too.
      spawnSync('/bin/stty', ['-opost'], { stdio: [fd, 'ignore', 'ignore'] });
    },
    release: () => void keys.setRawMode(false),
  };
}

/** For a program that was killed before it could undo its modes. */
export function resetModes(alternateScreen: boolean): void {
  process.stdout.write(`${alternateScreen ? '\x1b[?1049l' : ''}${PLAIN_MODES}`);
}

/** The part of the terminal's input that a person typed. */
export function keysIn(input: Buffer): string {
  return input.toString('latin1').replace(REPORT, '');
}
