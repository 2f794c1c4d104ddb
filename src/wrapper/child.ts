import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import type { Program } from './real-claude.ts';

/** `signal` is a number, or 0 for none. */
export type Exit = { code: number; signal: number };

const FORWARDED = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2'] as const;
/** Node would dump its own core, start its debugger or ignore the others. */
const RAISED_AGAIN = ['SIGHUP', 'SIGINT', 'SIGTERM', 'SIGKILL'] as const;

/** Runs Claude Code without a pseudo-terminal. `signalled` is true if somebody asked it to stop. */
export function runChild(
  { file, env }: Program,
  args: string[],
  options: SpawnOptions,
): { child: ChildProcess; ended: Promise<Exit & { signalled: boolean }> } {
  const child = spawn(file, args, { ...options, env });
  let signalled = false;
  const stopForwarding = forwardSignals((name) => {
    signalled = true;
    child.kill(name);
  });
  const ended = once(child, 'close').then(([code, name]) => ({
    code: code ?? 0,
    signal: constants.signals[name as NodeJS.Signals] ?? 0,
    signalled,
  }));
  return { child, ended: ended.finally(stopForwarding) };
}

/** Returns the function that stops it. */
export function forwardSignals(send: (name: NodeJS.Signals) => void): () => void {
  for (const name of FORWARDED) process.on(name, send);
  return () => {
    for (const name of FORWARDED) process.off(name, send);
  };
}

export async function exitAs({ code, signal }: Exit): Promise<never> {
  await new Promise((flushed) => process.stdout.write('', flushed));
  const raised = RAISED_AGAIN.find((name) => constants.signals[name] === signal);
  // A library's listener would catch it.
  if (raised) process.removeAllListeners(raised).kill(process.pid, raised);
  process.exit(signal ? 128 + signal : code);
}
