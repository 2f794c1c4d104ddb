import { existsSync } from 'node:fs';
import { redact } from '../secrets/redact.ts';
import { jobFile } from '../state/paths.ts';
import { readText, writeOnce } from '../system/files.ts';
import { readSpare, removeSpare, writeSpare } from './spare-verdict.ts';
import { isReadOnlyState } from './storage-fault.ts';

const FINAL_STATES = ['done', 'blocked', 'halted', 'superseded', 'missed', 'failed', 'cancelled'] as const;

/** A run's commands can write to caches, where the spare lies, so it never holds good news. */
const SPARE_STATE = /^(failed|cancelled)\n/;

export type FinalState = (typeof FINAL_STATES)[number];
export type Verdict = { state: FinalState; at: number; reason: string };

/** Ends a job. False if it had already ended, so a step cannot overwrite a cancel. */
export function writeVerdict(id: string, { state, at, reason }: Verdict): boolean {
  if (hasVerdict(id)) return false;
  const text = `${state}\n${at}\n${redact(reason)}\n`;
  try {
    return writeOnce(jobFile(id, 'final'), text);
  } catch (error) {
    if (!isReadOnlyState(error) || !SPARE_STATE.test(text)) throw error;
    return writeSpare(id, text);
  }
}

export function hasVerdict(id: string): boolean {
  return existsSync(jobFile(id, 'final')) || spareText(id) !== undefined;
}

/** Moves a spare verdict into the job's folder. Throws while that is still read-only. */
export function bringVerdictHome(id: string): void {
  const text = spareText(id);
  if (text === undefined) return;
  writeOnce(jobFile(id, 'final'), text);
  removeSpare(id);
}

export function readVerdict(id: string): Verdict | undefined {
  const path = jobFile(id, 'final');
  // A long queue has hundreds without one, and the error of a failed read is dear.
  const text = existsSync(path) ? readText(path) : spareText(id);
  if (text === undefined) return undefined;
  const [word, at, ...reason] = text.trimEnd().split('\n');
  const state = FINAL_STATES.find((known) => known === word);
  // On a full disk the job script can create the file but not fill it.
  if (!state) return { state: 'failed', at: 0, reason: 'Its outcome could not be saved. Is the disk full?' };
  return { state, at: Number(at) || 0, reason: reason.join('\n') };
}

function spareText(id: string): string | undefined {
  const text = readSpare(id);
  return text && SPARE_STATE.test(text) ? text : undefined;
}
