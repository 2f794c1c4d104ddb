import * as v from 'valibot';
import { fingerprints, learnFingerprints } from '../secrets/known.ts';
import { learnFile, learnProject, learnText } from '../secrets/learn.ts';
import { redactRecord } from '../secrets/redact.ts';
import { mapStrings } from '../secrets/strings.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { jobFile } from './files.ts';
import { heldSecrets, holdSecrets } from './held-secrets.ts';
import type { Job } from './job.ts';

const Fingerprints = v.object({
  version: v.literal(1),
  secrets: v.array(v.object({ name: v.string(), head: v.string(), length: v.number(), digest: v.number() })),
});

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
  learnFingerprints(parseIfValid(Fingerprints, readText(jobFile(id, 'fingerprints.json')))?.secrets ?? []);
}

/** Lets other processes recognise what this one has learnt. */
export function rememberSecrets(id: string): void {
  recallSecrets(id);
  const secrets = fingerprints();
  const [path, text] = [jobFile(id, 'fingerprints.json'), JSON.stringify({ version: 1, secrets })];
  if (secrets.length > 0 && text !== readText(path)) writeAtomic(path, text);
}
