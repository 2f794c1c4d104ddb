import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import { confinedCommand } from '../../confine/confine.ts';
import type { Ending } from '../../jobs/decide/after-attempt.ts';
import type { StartedJob } from '../../jobs/job.ts';
import { awakeNow } from '../../system/awake-clock.ts';
import { formatSpan, SECOND } from '../../system/clock.ts';
import { stopMarked } from '../../system/processes.ts';
import { waitFor } from '../../system/wait.ts';
import type { Environment } from '../environment.ts';

/** `failure` completes a sentence that begins with the command. */
type Verification = { failure?: string; output: string; stopped?: Ending };

const MOST_OUTPUT_MB = 200;
const KEPT_OUTPUT = 16_000;
const EXIT_CODES: Record<number, string> = {
  126: 'could not be run',
  127: 'was not found',
};

/** Runs the job's `verify` command to its end, and leaves none of its processes behind. An answer of `mustStop` ends it. */
export async function runVerification(
  job: StartedJob,
  command: string,
  runEnv: Environment,
  mustStop: () => Ending | undefined,
): Promise<Verification> {
  const { id, project, terms } = job;
  const { file, args, env } = await confinedCommand(job, runEnv, command);
  const child = execa(file, args, {
    cwd: project,
    env,
    extendEnv: false,
    stdin: 'ignore',
    buffer: false,
    reject: false,
  });
  let [output, length, heardAt, exited] = ['', 0, awakeNow(), false];
  for (const pipe of [child.stdout, child.stderr]) {
    pipe.setEncoding('utf8').on('data', (text: string) => {
      output = (output + text).slice(-KEPT_OUTPUT);
      length += text.length;
      heardAt = awakeNow();
    });
  }
  // The promise itself would also wait for a server that has kept the pipes open.
  for (const event of ['exit', 'error']) child.once(event, () => (exited = true));

  let stopped: Ending | undefined;
  let failure: string | undefined;
  const isOver = (): boolean => {
    if (exited) return true;
    stopped = mustStop();
    if (length > MOST_OUTPUT_MB * 1e6) failure = `printed over ${MOST_OUTPUT_MB} MB, and was stopped`;
    else if (awakeNow() - heardAt > terms.silenceTimeout)
      failure = `hung, with no output for ${formatSpan(terms.silenceTimeout)}, and was stopped`;
    return Boolean(stopped ?? failure);
  };
  await waitFor(isOver, Number.POSITIVE_INFINITY, 100).finally(() => stopMarked(id, 5 * SECOND));
  const abandon = setTimeout(() => [child.stdout, child.stderr].map((pipe) => pipe.destroy()), SECOND);
  const { originalMessage } = await child;
  clearTimeout(abandon);

  const { exitCode, signalCode } = child;
  if (signalCode) failure ??= `was killed by ${signalCode}`;
  else if (exitCode === null || exitCode < 0) failure ??= `could not be started (${originalMessage})`;
  else if (exitCode > 0) failure ??= `${EXIT_CODES[exitCode] ?? 'failed'} (exit ${exitCode})`;
  // A line that was cut could hold half a secret, which would no longer be recognised.
  const whole = length > KEPT_OUTPUT ? output.slice(output.indexOf('\n') + 1) : output;
  return { failure, output: stripVTControlCharacters(whole).trim(), stopped };
}
