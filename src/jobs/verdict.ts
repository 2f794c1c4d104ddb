import { readText, writeOnce } from '../system/files.ts';
import { jobFile } from './files.ts';

const FINAL_STATES = ['done', 'blocked', 'halted', 'superseded', 'missed', 'failed', 'cancelled'] as const;

export type FinalState = (typeof FINAL_STATES)[number];
export type Verdict = { state: FinalState; at: number; reason: string };

/** Ends a job. False if it had already ended, so a step cannot overwrite a cancel. */
export function writeVerdict(id: string, { state, at, reason }: Verdict): boolean {
  return writeOnce(jobFile(id, 'final'), `${state}\n${at}\n${reason}\n`);
}

export function readVerdict(id: string): Verdict | undefined {
  const text = readText(jobFile(id, 'final'));
  if (text === undefined) return undefined;
  const [word, at, ...reason] = text.trimEnd().split('\n');
  const state = FINAL_STATES.find((known) => known === word);
  // On a full disk the job script can create the file but not fill it.
  if (!state) return { state: 'failed', at: 0, reason: 'Its outcome could not be saved. Is the disk full?' };
  return { state, at: Number(at) || 0, reason: reason.join('\n') };
}
