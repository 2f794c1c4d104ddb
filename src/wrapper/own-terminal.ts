import { spawnSync } from 'node:child_process';
import type { Size } from './pty.ts';

/** Turns off the mouse, focus and paste reports and the keyboard protocols, and shows the cursor. */
const PLAIN_MODES =
  '\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b[?2031l\x1b[<u\x1b[>4m\x1b[0m\x1b[?25h';
/** Focus, mouse, cursor and colour reports, and answers to queries: the terminal sends these by itself. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal input is made of them
const REPORT = /\x1b(?:\[(?:[IO]|[<?>][\d;$]*[a-zA-Z]|[\d;]+[Rtn])|[\]P_][^\x07\x1b]*(?:\x07|\x1b\\))/g;

export function terminalSize(): Size {
  return { cols: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
}

export function takeTerminal(): void {
  process.stdin.setRawMode(true);
  // Node's raw mode still turns each line feed into two bytes. Leaving that mode undoes this too.
  spawnSync('/bin/stty', ['-opost'], { stdio: ['inherit', 'ignore', 'ignore'] });
}

export function releaseTerminal(): void {
  process.stdin.setRawMode(false);
}

/** For a program that was killed before it could undo its modes. */
export function resetModes(alternateScreen: boolean): void {
  process.stdout.write(`${alternateScreen ? '\x1b[?1049l' : ''}${PLAIN_MODES}`);
}

/** The part of the terminal's input that a person typed. */
export function keysIn(input: Buffer): string {
  return input.toString('latin1').replace(REPORT, '');
}
