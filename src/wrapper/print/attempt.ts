import type { StruckLimit } from '../../jobs/job.ts';
import { limitInText } from '../../limits/text.ts';
import { waitFor } from '../../system/wait.ts';
import { type Exit, runChild } from '../child.ts';
import type { Program } from '../real-claude.ts';
import { sessionWatch, standingIn, transcriptOf } from '../session-watch.ts';
import type { Output } from './output.ts';

/** `held` is the output that has not been passed on. */
export type Attempt = { exit: Exit; held: Buffer; limit?: StruckLimit; sessionId?: string; transcript?: string };

type Start = { args: string[]; output: Output; stdin: 'inherit' | 'ignore'; cwd?: string };

const TAIL = 64 * 1024;

/** Runs one `claude -p`, and finds out whether a limit ended it. */
export async function attemptPrint(claude: Program, { args, output, stdin, cwd }: Start): Promise<Attempt> {
  const startedAt = Date.now();
  const { child, ended } = runChild(claude, args, { cwd, stdio: [stdin, 'pipe', 'pipe'] });
  let complaint = '';
  child.stdout?.on('data', (chunk: Buffer) => {
    // Unlike a drain event, the callback also comes once the reader has gone.
    if (!process.stdout.write(output.take(chunk), () => child.stdout?.resume())) child.stdout?.pause();
  });
  child.stderr?.on('data', (chunk: Buffer) => {
    process.stderr.write(chunk);
    complaint = (complaint + chunk).slice(-TAIL);
  });

  // Plain text names no session, and the registry entry goes when the process does.
  const currentSession = sessionWatch(child.pid ?? 0, startedAt);
  let over = false;
  const finished = ended.finally(() => {
    over = true;
  });
  const [{ signalled, ...exit }, registered] = await Promise.all([
    finished,
    waitFor(() => currentSession() ?? over, Number.POSITIVE_INFINITY),
  ]);
  const held = output.rest();
  if (exit.code === 0 || signalled) return { exit, held };

  const [now, text] = [Date.now(), held.toString()];
  const session = typeof registered === 'object' ? registered : undefined;
  const sessionId = /"session_id": ?"([\w-]+)"/.exec(text)?.[1] ?? session?.id;
  const transcript = sessionId && transcriptOf({ id: sessionId, cwd: session?.cwd ?? process.cwd() }, true);
  const recorded = transcript ? standingIn(transcript, now)?.limit : undefined;
  if (recorded && recorded.at >= startedAt) return { exit, held, sessionId, transcript, limit: recorded };
  const told = limitInText(text, now) ?? limitInText(complaint, now);
  return { exit, held, sessionId, transcript, limit: told && { ...told, at: now } };
}
