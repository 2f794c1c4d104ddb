import { uncommitted as uncommittedIn } from '../../git/repository.ts';
import { type Ending, isCutShort } from '../../jobs/decide/after-attempt.ts';
import { type Refusal, readRefusals, recordEvent } from '../../jobs/events.ts';
import { commits, isReadOnly, type Run, type StartedJob } from '../../jobs/job.ts';
import { writeLog } from '../../jobs/log.ts';
import { howToEmpower, unableTo } from '../../jobs/powers.ts';
import { redact } from '../../secrets/redact.ts';
import { oneLine, someOf } from '../../system/text.ts';
import { fingerprintOf } from '../../undo/added.ts';
import { foldersWithMoves, readMoves } from '../../undo/moves.ts';
import { workSoFar } from '../../undo/so-far.ts';
import type { Doings } from '../../undo/theirs.ts';
import type { Environment } from '../environment.ts';
import { testsAmong } from './changed-tests.ts';
import { runVerification } from './verify.ts';

export type Attempted = { ending: Ending; run: Run };

/** `changed` and the fingerprint `after` are of this attempt, and `mustStop` is polled while `verify` runs. */
type Context = {
  env: Environment;
  changed: boolean;
  after: string | undefined;
  doings: Doings;
  mustStop(): Ending | undefined;
};

const SHOWN_OUTPUT = 6000;

/** Holds the agent's word against what happened. Only an ending that passes here is `done`. */
export async function judge(job: StartedJob, said: Ending, context: Context): Promise<Attempted> {
  const { ending, run } = await weigh(job, said, context);
  const feedback = 'feedback' in ending ? ending.feedback : isCutShort(ending) ? run.feedback : undefined;
  return { ending, run: { ...run, feedback } };
}

async function weigh(job: StartedJob, said: Ending, context: Context): Promise<Attempted> {
  const stopped = said.how === 'done' || said.how === 'unfinished';
  const refused = stopped ? refusedWork(job, readRefusals(job.id), context.changed || changedBefore(job)) : undefined;
  if (refused || said.how !== 'done' || isReadOnly(job)) return { ending: refused ?? said, run: job.run };

  const { uncommitted, altered } = await workSoFar(job, context.env, context.doings);
  // A file that the user had left uncommitted is not the agent's to commit, but holds its work all the same.
  const own = new Set([...uncommitted, ...altered]);
  const left = (await uncommittedIn(job.tree.top, context.env)).map(({ path }) => path).filter((path) => own.has(path));
  const run = { ...job.run, changedTests: await testsAmong(altered, job, context.env), uncommitted: left };
  const objection = uncommittedWork(job, uncommitted);
  if (objection || !job.terms.verify) return { ending: objection ?? said, run };
  return verify({ ...job, run }, job.terms.verify, said, context);
}

function changedBefore({ id }: StartedJob): boolean {
  const moves = [undefined, ...foldersWithMoves(id)].flatMap((added) => readMoves(id, added) ?? []);
  return moves.some(({ by, files, commits }) => by === 'attempt' && files.length + commits.length > 0);
}

/** A refusal alone proves little, since there is often a permitted way. It counts where there was none. */
function refusedWork(job: StartedJob, refusals: Refusal[], changed: boolean): Ending | undefined {
  if (isReadOnly(job)) return undefined;
  const call = ({ tool, input }: Refusal): string => `${tool}(${oneLine(input, 80)})`;
  const unapproved = refusals.findLast(({ by, tool }) => by === 'approval' && /^(Bash|Write|.*Edit)$/.test(tool));
  if (unapproved && unableTo(job) && !(changed && job.terms.verify)) {
    return {
      how: 'blocked',
      why: `It was denied ${call(unapproved)}, with nobody to approve it. ${howToEmpower('/overtime now')}`,
    };
  }
  const last = refusals.findLast(({ by }) => by !== 'no-check');
  return last && !changed ? { how: 'blocked', why: `It changed nothing, and was denied ${call(last)}.` } : undefined;
}

function uncommittedWork(job: StartedJob, uncommitted: string[]): Ending | undefined {
  // Where overtime could not commit either, the rules let an agent that has tried carry on.
  const excused = job.run.checkpointFailure && job.run.setbacks.commit > 0;
  if (!commits(job) || excused || uncommitted.length === 0) return undefined;
  const paths = someOf(uncommitted, 20);
  return {
    how: 'unfinished',
    lack: 'commit',
    why: `the agent left work uncommitted: ${oneLine(paths, 200)}`,
    feedback: `The run must end on a clean commit, and these are uncommitted: ${paths}. Commit what belongs to the task, leave secrets out, and remove your scratch files.`,
  };
}

async function verify(job: StartedJob, command: string, done: Ending, context: Context): Promise<Attempted> {
  const { env, after, mustStop } = context;
  writeLog(job.id, { type: 'call', tool: 'verify', text: command });
  const { failure, stopped, ...result } = await runVerification(job, command, env, mustStop);
  if (stopped) {
    recordEvent(job.id, { type: 'verify', command, failure: 'was stopped before it finished' });
    return { ending: stopped, run: job.run };
  }
  const output = redact(result.output).slice(-SHOWN_OUTPUT);
  if (output) writeLog(job.id, { type: failure ? 'error' : 'result', text: output.slice(-1000) });
  recordEvent(job.id, { type: 'verify', command, failure });
  // Taken anew, so that what the command itself writes is not later counted as the agent's progress.
  const run = { ...job.run, verification: { failure, output, fingerprint: await fingerprintOf(job, env) } };
  if (!failure) return { ending: done, run };

  const why = `\`${oneLine(command, 200)}\` ${failure}`;
  const feedback = `You said done, but ${why}. Mend the cause. The end of its output:\n<output>\n${output}\n</output>`;
  const changed = after === undefined || after !== job.run.verification?.fingerprint;
  return { ending: { how: 'unverified', why, feedback, changed }, run };
}
