import { existsSync } from 'node:fs';
import { learnText } from '../secrets/learn.ts';
import { redact } from '../secrets/redact.ts';
import { jobDir, jobFile } from '../state/paths.ts';
import { listDir, readText, writeAtomic, writeOnce } from '../system/files.ts';
import { rememberSecrets } from './blanking.ts';
import { recordEvent } from './events.ts';
import { heldSecrets, holdSecrets } from './held-secrets.ts';

// A job keeps its replies as it keeps its task: each attempt's prompt has them all. One that comes during an attempt
// is passed on by a hook, and a mark says that it has been.

/** The caller keeps others from storing one meanwhile. Its secrets go to the runtime folder, as a task's do. */
export function storeReply(id: string, text: string): void {
  const number = numbers(id).length + 1;
  learnText(text, true);
  rememberSecrets(id);
  const shown = redact(text);
  if (shown !== text) holdSecrets(id, 'record', { [`reply-${number}`]: text });
  writeAtomic(jobFile(id, `reply-${number}`), shown);
}

export function addReply(id: string, text: string): void {
  storeReply(id, text);
  recordEvent(id, { type: 'reply', text });
}

/** Oldest first, and whole while their secrets are held. From then on this process can blank those. */
export function readReplies(id: string, wanted = numbers(id)): string[] {
  if (wanted.length === 0) return [];
  const { record } = heldSecrets(id);
  return wanted.map((number) => {
    const whole = record[`reply-${number}`];
    if (whole) learnText(whole, true);
    return whole ?? readText(jobFile(id, `reply-${number}`)) ?? '';
  });
}

/** Those that this reader has not had yet. With none, it costs one look at the job's folder. */
export function takeReplies(id: string, reader: 'manager' | 'subagent' = 'manager'): string[] {
  const isNew = (number: number): boolean =>
    !isHeard(id, number) && writeOnce(jobFile(id, `heard-${number}-${reader}`), '', { durable: false });
  return readReplies(id, numbers(id).filter(isNew));
}

export function hasUnheardReply(id: string): boolean {
  return numbers(id).some((number) => !isHeard(id, number));
}

function isHeard(id: string, number: number): boolean {
  return existsSync(jobFile(id, `heard-${number}-manager`));
}

function numbers(id: string): number[] {
  const stored = listDir(jobDir(id)).filter((name) => /^reply-\d+$/.test(name));
  return stored.map((_, index) => index + 1);
}
