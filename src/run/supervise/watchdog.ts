import { bytesPrinted, type RunningCommand } from '../../claude/stream/running-commands.ts';
import type { StreamEvent } from '../../claude/stream/stream.ts';
import type { Ending } from '../../jobs/decide/after-attempt.ts';
import type { Terms } from '../../jobs/job.ts';
import { awakeNow } from '../../system/awake-clock.ts';
import { formatSpan, HOUR } from '../../system/clock.ts';
import { oneLine } from '../../system/text.ts';
import { PROMPT_MARK } from '../briefing/prompt.ts';
import type { Environment } from '../environment.ts';
import { awaitedCommands, hasAnswered } from './awaited.ts';
import type { StreamState } from './stream-state.ts';

export type Timeouts = Pick<Terms, 'startTimeout' | 'silenceTimeout' | 'exitTimeout'>;

/** A stop with no `ending` leaves the agent's own result to be judged. */
type Due = { do: 'wake'; prompt: string } | { do: 'stop'; ending?: Ending };

type Watchdog = {
  /** Takes an event that has been witnessed. */
  hear(event: StreamEvent, prompted: boolean): void;
  due(): Due | undefined;
};

/** A server that nobody recognised may print for ever, so the agent is asked this often whether it still waits. */
const LONGEST_WAIT = HOUR;
/** Looks at the commands' output in each `silenceTimeout`. */
const LOOKS = 10;

/** Keeps the time of one run: tells a run that works or waits from one that has hung or only lingers. */
export function watchdog(seen: StreamState, timeouts: Timeouts, env: Environment): Watchdog {
  const { startTimeout, silenceTimeout, exitTimeout } = timeouts;
  const began = awakeNow();
  const at = { event: began, output: began, look: began };
  const printed = new WeakMap<RunningCommand, number>();
  const askedAbout = new WeakSet<RunningCommand>();
  let mayLinger = exitTimeout;
  let stage: 'mute' | 'starting' | 'prompted' = 'mute';

  const lookAtOutput = (now: number): void => {
    at.look = now;
    // A server's chatter must not hide a request that hangs.
    const foreground = [...seen.commands.byTask.values()].filter(({ place }) => place === 'foreground');
    for (const command of [...foreground, ...awaitedCommands(seen)]) {
      const bytes = bytesPrinted(command, env);
      if (bytes === (printed.get(command) ?? 0)) continue;
      printed.set(command, bytes);
      at.output = now;
    }
  };
  const wake = (awaited: RunningCommand[], news: string): Due => {
    at.event = awakeNow();
    const list = awaited.map(({ taskId, text }) => `- ${oneLine(text, 200)} (ID: ${taskId})`).join('\n');
    const prompt = `${PROMPT_MARK} ${news}\n${list}\n\nLook at the output. Stop a command that is stuck or will never end, and go on with the task. To wait longer, end your turn with no OVERTIME line.`;
    return { do: 'wake', prompt };
  };

  return {
    hear({ type, subtype }, prompted) {
      stage = prompted ? 'prompted' : 'starting';
      // Heartbeats of a stuck tool are no sign of life, nor is what a command reports after the answer.
      const taskEnded = subtype === 'task_notification' || subtype === 'background_tasks_changed';
      if (type === 'tool_progress' || (type !== 'result' && !taskEnded && hasAnswered(seen))) return;
      at.event = awakeNow();
      // The end of a task starts another turn.
      mayLinger = taskEnded ? Math.max(startTimeout, exitTimeout) : exitTimeout;
    },
    due() {
      const now = awakeNow();
      if (stage !== 'prompted') return now - began < startTimeout ? undefined : notStarted(stage, startTimeout);
      if (hasAnswered(seen)) return now - at.event < mayLinger ? undefined : { do: 'stop' };

      const silent = (): boolean => now - Math.max(at.event, at.output) >= silenceTimeout;
      if (silent() || now - at.look >= silenceTimeout / LOOKS) lookAtOutput(now);
      const awaited = seen.backgroundAgents === 0 ? awaitedCommands(seen) : [];
      if (!silent()) {
        const long = awaited.length > 0 && now - at.event >= Math.max(LONGEST_WAIT, silenceTimeout);
        return long ? wake(awaited, `You have waited ${formatSpan(now - at.event)} for:`) : undefined;
      }
      const span = formatSpan(silenceTimeout);
      if (awaited.length === 0)
        return { do: 'stop', ending: { how: 'dud', why: `Claude Code hung, with no output for ${span}` } };
      if (awaited.every((command) => askedAbout.has(command))) return { do: 'stop' };
      for (const command of awaited) askedAbout.add(command);
      return wake(
        awaited,
        `These have printed nothing for ${span}, and are stopped if they stay silent as long again:`,
      );
    },
  };
}

function notStarted(stage: 'mute' | 'starting', timeout: number): Due {
  const what =
    stage === 'mute' ? "gave no output, not even that overtime's guard had loaded," : "did not load overtime's guard";
  const why = `Claude Code ${what} within ${formatSpan(timeout)}, so no prompt was sent. Try \`overtime-ctl doctor --live\`.`;
  return { do: 'stop', ending: { how: 'failed', why } };
}
