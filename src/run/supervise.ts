import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { parseEvent, promptLine, type StreamEvent } from '../claude/stream.ts';
import type { Ending } from '../jobs/after-attempt.ts';
import type { Terms } from '../jobs/job.ts';
import { formatSpan, SECOND } from '../system/clock.ts';
import { signal, stopMarked } from '../system/processes.ts';
import { waitFor } from '../system/wait.ts';
import type { Environment } from './environment.ts';
import { newWitness, type Witness, witness } from './witness.ts';

type Supervision = {
  jobId: string;
  file: string;
  args: string[];
  cwd: string;
  env: Environment;
  prompt: string;
  /** What the guard prints once Claude Code has loaded it. */
  nonce: string;
  timeouts: Pick<Terms, 'startTimeout' | 'silenceTimeout' | 'exitTimeout'>;
  onEvent(event: StreamEvent, seen: Witness): void;
  onStderr(line: string): void;
  /** Asked after every event and several times a second. An answer stops the run. */
  mustStop(seen: Witness): Ending | undefined;
};

/** `stopped` is why the supervisor ended the process. One that merely outlived its result has no such reason. */
export type Supervised = { seen: Witness; stopped?: Ending; signal?: string; stderr: string };

type OnLine = (line: string) => void;

const GRACE = 5 * SECOND;

/** Runs one `claude -p` to its end, and leaves none of its processes behind. */
export async function supervise(run: Supervision): Promise<Supervised> {
  const child = execa(run.file, run.args, {
    cwd: run.cwd,
    env: { ...run.env, OVERTIME_JOB: run.jobId },
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
  });
  const outcome: Supervised = { seen: newWitness(), stderr: '' };
  const { seen } = outcome;
  // The monotonic clock stands still while the machine sleeps, so a closed lid is not taken for a hang.
  const heard: Heard = { at: performance.now(), anything: false, guard: false };
  let exited = false;
  let fault: unknown;
  const review = (): void => {
    if (outcome.stopped) return;
    outcome.stopped = run.mustStop(seen) ?? (exited ? undefined : timedOut(heard, seen, run.timeouts));
    if (outcome.stopped && !exited && child.pid) signal(child.pid, 'SIGTERM');
  };
  const guarded =
    (handle: OnLine): OnLine =>
    (line) => {
      try {
        handle(line);
      } catch (error) {
        fault ??= error;
      }
    };

  const output = createInterface({ input: child.stdout }).on(
    'line',
    guarded((line) => {
      const event = parseEvent(line);
      if (!event) return;
      heard.anything = true;
      if (!heard.guard && event.subtype === 'hook_response' && event.stderr?.includes(run.nonce)) {
        heard.guard = true;
        child.stdin.end(promptLine(run.prompt));
      }
      // Heartbeats of a stuck tool are no sign of life, nor is what a command prints after the result.
      if (heard.guard && event.type !== 'tool_progress' && !seen.result) heard.at = performance.now();
      const hadResult = seen.result;
      witness(seen, event, Date.now());
      if (seen.result !== hadResult) heard.at = performance.now();
      run.onEvent(event, seen);
      review();
    }),
  );
  createInterface({ input: child.stderr }).on(
    'line',
    guarded((line) => {
      outcome.stderr = line.trim() || outcome.stderr;
      run.onStderr(line);
    }),
  );
  const drained = once(output, 'close');
  // The promise itself would also wait for a background command that has kept the pipes open.
  child.once('exit', (_code, name) => {
    outcome.signal = name ?? undefined;
    exited = true;
  });
  const settled = child.then((result) => {
    outcome.stderr ||= result.originalMessage ?? '';
    exited = true;
  });

  try {
    const lingers = (): boolean =>
      seen.result !== undefined &&
      seen.backgroundAgents === 0 &&
      performance.now() - heard.at > run.timeouts.exitTimeout;
    await waitFor(
      () => {
        review();
        return exited || fault || outcome.stopped || lingers();
      },
      Number.POSITIVE_INFINITY,
      200,
    );
  } finally {
    await stopMarked(run.jobId, GRACE);
    const abandon = setTimeout(() => {
      output.close();
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    }, GRACE);
    await Promise.all([drained, settled]);
    clearTimeout(abandon);
  }
  if (fault) throw fault;
  return outcome;
}

type Heard = { at: number; anything: boolean; guard: boolean };

function timedOut(heard: Heard, seen: Witness, timeouts: Supervision['timeouts']): Ending | undefined {
  const silence = performance.now() - heard.at;
  if (!heard.guard) {
    if (silence < timeouts.startTimeout) return undefined;
    const what = heard.anything
      ? "did not load overtime's guard"
      : "gave no output, not even that overtime's guard had loaded,";
    const span = formatSpan(timeouts.startTimeout);
    return {
      how: 'failed',
      why: `Claude Code ${what} within ${span}, so no prompt was sent. Try \`overtime-ctl doctor --live\`.`,
    };
  }
  const answered = seen.result && seen.backgroundAgents === 0;
  if (answered || silence < timeouts.silenceTimeout) return undefined;
  return { how: 'dud', why: `Claude Code hung, with no output for ${formatSpan(timeouts.silenceTimeout)}` };
}
