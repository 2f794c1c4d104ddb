import type { Engine } from './engine.ts';

let turn: string | undefined;

export function noteTurn(turnId: string | undefined): void {
  turn = turnId;
}

/** The turn that the terminal shows at work. The session's own state is `busy` during a command too. */
export function runningTurn(): string | undefined {
  return turn;
}

/** Shows text at once, to the user alone. Claude Code would garble a line break. */
export function tell($: Engine, text: string | undefined): void {
  for (const line of text?.split('\n') ?? []) if (line.trim()) $.ui.log(line);
}
