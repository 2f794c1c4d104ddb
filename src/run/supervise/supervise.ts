import { execa } from 'execa';
import { parseEvent, promptLine, type StreamEvent } from '../../claude/stream/stream.ts';
import type { Ending } from '../../jobs/decide/after-attempt.ts';
import { assertRoom } from '../../jobs/storage-fault.ts';
import { awakeTimeout } from '../../system/awake-clock.ts';
import { DAY, SECOND } from '../../system/clock.ts';
import { onLines } from '../../system/lines.ts';
import { signal, stopMarked } from '../../system/processes.ts';
import { waitFor } from '../../system/wait.ts';
import type { Doings } from '../../undo/theirs.ts';
import type { Environment } from '../environment.ts';
import { hasAnswered } from './awaited.ts';
import { type Killed, stillRunning } from './killed.ts';
import { lullRecorder } from './lulls.ts';
import { applyEvent, newStreamState, type StreamState } from './stream-state.ts';
import { type Timeouts, watchdog } from './watchdog.ts';

type Supervision = {
  jobId: string;
  file: string;
  args: string[];
  cwd: string;
  env: Environment;
  prompt: string;
  /** What the guard prints once Claude Code has loaded it. */
  nonce: string;
  timeouts: Timeouts;
  /** Filled as the run goes on. */
  doings: Doings;
  onEvent(event: StreamEvent, seen: StreamState): void;
  onStderr(line: string): void;
  /** Asked after every event and several times a second. An answer stops the run. */
  mustStop(seen: StreamState): Ending | undefined;
};

/** `stopped` is why the supervisor ended the process. One that merely outlived its result has no such reason. */
export type Supervised = { seen: StreamState; stopped?: Ending; signal?: string; stderr: string; killed: Killed[] };

type OnLine = (line: string) => void;

const GRACE = 5 * SECOND;

/** Runs one `claude -p` to its end, and leaves none of its processes behind. */
export async function supervise(run: Supervision): Promise<Supervised> {
  const child = execa(run.file, run.args, {
    cwd: run.cwd,
    // Claude Code would stop a healthy build after 30 minutes. It cuts this down to its own maximum.
    env: { BASH_DEFAULT_BACKGROUND_TIMEOUT_MS: String(DAY), ...run.env, OVERTIME_JOB: run.jobId },
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
  });
  const outcome: Supervised = { seen: newStreamState(), stderr: '', killed: [] };
  const { seen } = outcome;
  const watch = watchdog(seen, run.timeouts, run.env);
  const noteLull = lullRecorder(run.doings, () => stillRunning(run.jobId, child.pid).length > 0);
  let prompted = false;
  let exited = false;
  let ending = false;
  let fault: unknown;

  const end = (): void => {
    if (ending) return;
    ending = true;
    // First, because Claude Code takes its commands with it.
    outcome.killed = stillRunning(run.jobId, exited ? undefined : child.pid, seen);
  };
  const review = (): void => {
    if (outcome.stopped) return;
    outcome.stopped = run.mustStop(seen);
    if (!outcome.stopped) return;
    end();
    if (!exited && child.pid) signal(child.pid, 'SIGTERM');
  };
  const tend = (): void => {
    const due = watch.due();
    if (due?.do === 'wake' && child.stdin.writable) child.stdin.write(promptLine(due.prompt));
    else if (due?.do === 'stop') {
      outcome.stopped = due.ending;
      end();
    }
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

  onLines(
    child.stdout,
    guarded((line) => {
      const event = parseEvent(line);
      if (!event) return;
      if (!prompted && event.subtype === 'hook_response' && event.stderr?.includes(run.nonce)) {
        prompted = true;
        child.stdin.write(promptLine(run.prompt));
      }
      applyEvent(seen, event, Date.now());
      noteLull(event, seen, Date.now());
      watch.hear(event, prompted);
      // A hook that cannot write stops the turn. Once the run has been cleared away, there may be room again.
      if (event.terminal_reason === 'hook_stopped') assertRoom(run.jobId);
      // Claude Code exits only once its input is closed, and after that the agent cannot be woken from here.
      if (event.type === 'result' && hasAnswered(seen)) child.stdin.end();
      run.onEvent(event, seen);
      review();
    }),
  );
  onLines(
    child.stderr,
    guarded((line) => {
      outcome.stderr = line.trim() || outcome.stderr;
      run.onStderr(line);
    }),
  );
  // The promise itself would also wait for a background command that has kept the pipes open.
  child.once('exit', (_code, name) => {
    outcome.signal = name ?? undefined;
    exited = true;
  });
  const drained = new Promise((resolve) => child.stdout.once('close', resolve));
  const settled = child.then((result) => {
    outcome.stderr ||= result.originalMessage ?? '';
    exited = true;
  });

  try {
    await waitFor(
      () => {
        review();
        if (!exited && !ending) tend();
        return exited || fault || ending;
      },
      Number.POSITIVE_INFINITY,
      200,
    );
  } finally {
    end();
    await stopMarked(run.jobId, GRACE);
    awakeTimeout(GRACE).addEventListener('abort', () => {
      for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    });
    await Promise.all([drained, settled]);
  }
  if (fault) throw fault;
  return outcome;
}
