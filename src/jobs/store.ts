import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { learnText } from '../secrets/learn.ts';
import { redact } from '../secrets/redact.ts';
import { jobDir, jobFile, stateFile } from '../state/paths.ts';
import { Failure, Misuse, messageOf } from '../system/errors.ts';
import { listDir, readText, writeAtomic } from '../system/files.ts';
import { parseIfValid, parseJson } from '../system/json.ts';
import { blanked, forgetSecrets, restored } from './blanking.ts';
import { Job } from './job.ts';
import { type FinalState, hasVerdict, readVerdict, type Verdict } from './verdict.ts';

export type State = Job['phase']['state'] | FinalState;

/** A job as it stands. One whose record cannot be read has no `job`, and counts as failed. */
export type Entry = { id: string; state: State } & (
  | { job: Job; verdict?: Verdict }
  | { job?: undefined; verdict: Verdict }
);

export function saveJob(job: Job): void {
  writeAtomic(jobFile(job.id, 'job.json'), `${JSON.stringify(blanked(job), null, 2)}\n`);
}

export function readJob(id: string): Job {
  const path = jobFile(id, 'job.json');
  try {
    const text = readText(path);
    if (text === undefined) throw new Error('it is missing');
    return restored(parseJson(Job, text));
  } catch (error) {
    throw new Failure(`Cannot read the job's record ${path}: ${messageOf(error)}`);
  }
}

export function readEntry(id: string): Entry {
  const verdict = readVerdict(id);
  try {
    const job = readJob(id);
    const state = verdict?.state ?? job.phase.state;
    return { id, state, ...(job.setup.heldEnv ? { job, verdict } : withBlankedHeadlines(job, verdict)) };
  } catch (error) {
    const ended = verdict ?? { state: 'failed', at: 0, reason: messageOf(error) };
    return { id, state: ended.state, verdict: ended };
  }
}

/** Version 0.1, whose records have no `heldEnv`, stored them as they came. */
function withBlankedHeadlines(job: Job, verdict: Verdict | undefined): { job: Job; verdict?: Verdict } {
  // The summary may end in half of a secret that the text has whole.
  learnText(job.task.text, true);
  return {
    job: { ...job, task: { ...job.task, summary: redact(job.task.summary) } },
    verdict: verdict && { ...verdict, reason: redact(verdict.reason) },
  };
}

export function jobIds(): string[] {
  return listDir(stateFile('jobs')).filter(isJobId);
}

export function isJobId(name: string): boolean {
  return /^[a-z0-9]+$/.test(name);
}

export function hasEnded(id: string): boolean {
  return hasVerdict(id);
}

/** Oldest first. */
export function allEntries(): Entry[] {
  const createdAt = (entry: Entry): number => entry.job?.createdAt ?? 0;
  return jobIds()
    .map(readEntry)
    .sort((a, b) => createdAt(a) - createdAt(b));
}

/** Soonest first. Reads no record of an ended job. */
export function liveJobs(): Job[] {
  return jobIds()
    .filter((id) => !hasEnded(id))
    .flatMap((id) => readEntry(id).job ?? [])
    .sort((a, b) => a.dueAt - b.dueAt);
}

/** The job with this id or unique prefix. */
export function findEntry(prefix: string): Entry {
  const [id, ...others] = jobIds().filter((known) => prefix && known.startsWith(prefix.toLowerCase()));
  if (!id) throw new Failure(`There is no job "${prefix}". \`overtime-ctl list --all\` shows them.`);
  if (others.length > 0) throw new Misuse(`"${prefix}" could be ${[id, ...others].slice(0, 5).join(' or ')}.`);
  return readEntry(id);
}

export function deleteJob(id: string): void {
  forgetSecrets(id);
  rmSync(jobDir(id), { recursive: true, force: true, maxRetries: 3 });
}

/** Such a job is not damaged, and is its own version's to look after. */
export function isFromNewerVersion(id: string): boolean {
  return (
    parseIfValid(v.object({ version: v.pipe(v.number(), v.minValue(2)) }), readText(jobFile(id, 'job.json'))) !==
    undefined
  );
}
