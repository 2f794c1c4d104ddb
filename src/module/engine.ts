import type { HookInput } from '../claude/hooks/payloads.ts';

// The part of Claude Code's API for modules that overtime uses. Claude Code ships the whole only inside its binary.

type Spawn = { env?: Record<string, string> };
type State = { status: 'busy' | 'waiting' | 'idle'; waitingFor?: string };

export type Claim = { command: string; dispose(): Promise<void> };

export type Engine = {
  plugin: { root: string };
  clock: { every(milliseconds: number, tick: () => void): unknown };
  command: {
    register(command: { name: string; description: string; argumentHint?: string; immediate: true }): Promise<Claim>;
  };
  env: { get(name: string): Promise<string | undefined> };
  fs: { exists(path: string): Promise<boolean>; write(path: string, text: string): Promise<unknown> };
  process: {
    hookEnv(): Promise<Record<string, string>>;
    run(argv: string[], init: Spawn & { stdin?: string; timeoutMs?: number }): Promise<{ stdout: string }>;
    open(request: Spawn & { argv: string[] }): Promise<{ token: unknown }>;
    send(request: { token: unknown; text: string }): Promise<void>;
    read(request: { token: unknown }): Promise<{ stream: string; text: string } | { exit: unknown }>;
    close(request: { token: unknown }): Promise<void>;
  };
  prompt: { fill(draft: { text: string; mode: 'append' }): Promise<unknown> };
  session: {
    id(): Promise<string>;
    cwd(): Promise<string>;
    info(): Promise<{ transcriptPath: string; state?: State }>;
    usage(): Promise<{ cost?: { usd: number } }>;
    load(what: { id: string } | { messages: [] }): Promise<{ id?: string }>;
  };
  state: { get(name: { plugin: 'engine'; key: 'mode' }): Promise<{ value?: string }> };
  turn: { abort(turn: { turnId: string }): Promise<void> };
  ui: { log(text: string, options?: { to: 'debug' }): void; status(text: string | undefined): void };
};

export type StepResult = {
  preventContinuation?: true;
  stopReason?: string;
  block?: string;
  additionalContext?: string[];
};
export type TurnStep = { turnId: string; index: number; agentId?: string };
export type Prompt = { text: string; origin: { kind: string } };
export type Command = { command: string; args: string };
type Listing = { command: string };

/** Each event's input and result. */
type Events = {
  'session.start': [{ isInteractive: boolean }, unknown];
  'session.end': [unknown, unknown];
  'turn.start': [{ turnId: string; agentId?: string }, unknown];
  'turn.complete': [{ agentId?: string }, unknown];
  'prompt.submit': [Prompt, unknown];
  'command.run': [Command & Pick<Prompt, 'origin'>, unknown];
  'command.describe': [Listing, object];
  'http.fetch': [unknown, unknown];
  'classic.PostToolBatch': [HookInput, StepResult];
  'classic.Stop': [HookInput, StepResult];
};

export type Next<Name extends keyof Events> = ((input: Events[Name][0]) => Promise<Events[Name][1]>) & {
  origin: { plugin: string };
};
type Hook<Name extends keyof Events> = (
  $: Engine,
  input: Events[Name][0],
  next: Next<Name>,
) => Promise<Events[Name][1]>;
export type Stream = AsyncGenerator<object, object>;

export type On = {
  <Name extends keyof Events>(name: Name, hook: Hook<Name>): void;
  <Name extends keyof Events>(name: Name, matcher: object, hook: Hook<Name>): void;
  (name: 'turn.step', hook: ($: Engine, step: TurnStep, next: (step: TurnStep) => Stream) => Stream): void;
};
