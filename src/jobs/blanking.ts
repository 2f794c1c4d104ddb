import { rmSync } from 'node:fs';
import * as v from 'valibot';
import { fingerprints, learnFingerprints } from '../secrets/known.ts';
import { learnFile, learnProject, learnText } from '../secrets/learn.ts';
import { redactRecord } from '../secrets/redact.ts';
import { mapStrings } from '../secrets/strings.ts';
import { jobFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { heldSecrets, holdSecrets, ifStillOurs, newRuntimeFile } from './held-secrets.ts';
import type { Job } from './job.ts';

const Fingerprints = v.object({
  version: v.literal(1),
  secrets: v.array(
    v.object({
      name: v.string(),
      head: v.string(),
      length: v.number(),
      digest: v.number(),
      likely: v.boolean(),
      guessable: v.boolean(),
    }),
  ),
  /** The file in the runtime folder that has the guessable ones. */
  more: v.optional(v.string()),
});
type Fingerprints = v.InferOutput<typeof Fingerprints>;

/** What the user gave the job, and its run needs whole. */
const NEEDED_WHOLE = /^(task\.text|terms\.|setup\.)/;
const MOST_LEFT_OUT = 100;

const recalled = new Set<string>();
const studied = new Set<string>();

/** The record as it is stored. What the run needs of its secrets goes to the runtime folder. */
export function blanked(job: Job): Job {
  learnSecretsOf(job);
  const whole: Record<string, string> = {};
  const shown = redactRecord(job, (path, text) => {
    if (NEEDED_WHOLE.test(path)) whole[path] = text;
  });
  holdSecrets(job.id, 'record', whole);
  rememberSecrets(job.id);
  const paths = [...new Set([...(job.blanked ?? []), ...Object.keys(whole)])];
  return paths.length > 0 ? { ...shown, blanked: paths } : shown;
}

/** A stored record with its secrets back in. `blanked` then lists only the fields whose secrets are gone. */
export function restored(job: Job): Job {
  const { id, blanked: paths } = job;
  if (!paths?.length) return job;
  recallSecrets(id);
  const { record } = heldSecrets(id);
  const whole = mapStrings(job, (text, path) => (paths.includes(path) ? (record[path] ?? text) : text));
  return { ...whole, blanked: paths.filter((path) => !(path in record)) };
}

/** Has `redact` know the secrets of this job's task, options and project, and those that the job has met. */
export function learnSecretsOf({ id, task, terms, setup, tree, run }: Job): void {
  recallSecrets(id);
  if (!studied.has(tree.top)) learnProject(tree.top);
  studied.add(tree.top);
  for (const path of run?.leftOut.slice(0, MOST_LEFT_OUT) ?? []) learnFile(tree.top, path);
  mapStrings([task.text, terms, setup.launch], (text) => {
    learnText(text, true);
    return text;
  });
}

/** Has `redact` know the secrets that this job has met, even after it has ended and their values are gone. */
export function recallSecrets(id: string): void {
  if (recalled.has(id)) return;
  recalled.add(id);
  const stored = readFingerprints(jobFile(id, 'fingerprints.json'));
  learnFingerprints([...stored.secrets, ...readFingerprints(ifStillOurs(stored.more)).secrets]);
}

/** Lets other processes recognise what this one has learnt. A weak password's fingerprint stays off the disk. */
export function rememberSecrets(id: string): void {
  recallSecrets(id);
  const all = fingerprints();
  if (all.length === 0) return;
  const path = jobFile(id, 'fingerprints.json');
  const weak = all.filter(({ guessable }) => guessable);
  const more = ifStillOurs(readFingerprints(path).more) ?? (weak.length > 0 ? newRuntimeFile(id) : undefined);
  if (more) writeFingerprints(more, { version: 1, secrets: weak });
  writeFingerprints(path, { version: 1, secrets: all.filter(({ guessable }) => !guessable), more });
}

/** Removes the fingerprints that lie outside the job's folder. */
export function forgetSecrets(id: string): void {
  const more = ifStillOurs(readFingerprints(jobFile(id, 'fingerprints.json')).more);
  if (more) rmSync(more, { force: true });
}

function readFingerprints(path: string | undefined): Fingerprints {
  return parseIfValid(Fingerprints, path && readText(path)) ?? { version: 1, secrets: [] };
}

function writeFingerprints(path: string, data: Fingerprints): void {
  const text = JSON.stringify(data);
  if (text !== readText(path)) writeAtomic(path, text);
}
