import type { HookInput } from '../../claude/hooks/payloads.ts';
import type { Session } from '../../claude/sessions/session.ts';

// What the module and its Node side say to each other, as JSON. The module imports this, so it must not import Node.

/** The module is a copy, which an upgrade leaves behind. It stays off unless both sides have the same number. */
export const PROTOCOL = 1;

export type Greeting = {
  /** Those whose names neither the user nor the project has taken. */
  commands: string[];
  /** The folder that holds a folder for each session, and in those the files that make it worth asking. */
  sessions: string;
  signs: { budget: string; run: string[] };
  /** The file to touch as a sign of life. */
  alive: string;
};

/** Claude Code's own total. It may jump when another conversation is loaded, so only totals of one `stint` compare. */
export type Total = { stint: string; usd: number };

export type Doing = 'idle' | 'busy' | 'permission' | 'dialog';

/** What a terminal is to do about a run that has, or had, its conversation. */
export type Move = {
  do?: 'interrupt' | 'park' | { load: string };
  /** For the line under the prompt. */
  status?: string;
  /** Why a prompt may not be sent now. */
  hold?: string;
};

export type Questions = {
  /** An agent has finished a round of tools, or stopped. */
  step: [{ input: HookInput; total?: Total }, { halt?: string; warning?: string; advice?: string }];
  /** A request is about to be sent. */
  request: [{ session: Session; total?: Total }, { halt?: string }];
  terminal: [{ session: Session; doing: Doing; prompt?: string }, Move];
  /** The terminal has tried to park or to load. Without `to`, it was refused. */
  moved: [{ from: Session; to?: string }, { news?: string }];
};

export type Question = { [Name in keyof Questions]: { ask: Name } & Questions[Name][0] }[keyof Questions];
export type Answer<Name extends keyof Questions> = Questions[Name][1] & { error?: string };
