import { stateDir } from '../system/folders.ts';

/** What a job's folder holds. units/job.sh uses the same names. */
type JobFile =
  /** The record. Once the job is armed only its step writes it. */
  | 'job.json'
  /** The verdict: state, epoch milliseconds and reason, a line each. The first writer wins. */
  | 'final'
  /** What happened, one event a line. */
  | 'events.jsonl'
  /** What the agent said and did, over all attempts. */
  | 'run.jsonl'
  /** Exists once the check before bedtime has passed. */
  | 'checked'
  /** Exists while the user has yet to be notified of how the job ended. */
  | 'outcome-owed'
  /** Asks the step to run without waiting for the due time. */
  | 'start-now'
  /** The cap that a hook of the run has found reached. */
  | 'halt.json'
  /** Exists once an agent has been shown the task again at that count of commits. */
  | `anchor-${string}`
  /** Secret: the session's environment. Deleted when the job ends. */
  | 'env.json'
  /** The path of the file in the runtime folder that holds the job's secrets. That file and this go when the job ends. */
  | 'secrets-path'
  /** The environment without its secrets, for `start` after the job has ended. */
  | 'env-outline.json'
  /** What it takes to recognise the secrets that the job has met. */
  | 'fingerprints.json'
  /** The run's permissions and hooks. Deleted whenever the step exits. */
  | 'permissions.json'
  /** The morning report as a page, once it has been asked for. */
  | 'report.html'
  /** The rules as the agent was given them. */
  | 'rules.md'
  /** The path of the rules file in the project. That file and this are deleted whenever the step exits. */
  | 'rules-path';

// No `join`, which with a thousand jobs would cost more than the system calls.
export function jobsDir(): string {
  return `${stateDir()}/jobs`;
}

export function jobDir(id: string): string {
  return `${jobsDir()}/${id}`;
}

export function jobFile(id: string, name: JobFile): string {
  return `${jobDir(id)}/${name}`;
}
