import * as v from 'valibot';
import { git, type Place } from '../../git/git.ts';
import { Failure } from '../../system/errors.ts';
import { parseJson } from '../../system/json.ts';
import type { Project } from '../project.ts';
import { type Snapshot, storeOf } from '../store.ts';

const BATCH_BYTES = 32 * 1024 * 1024;

/** What a snapshot knows beyond its files. It can be long, so it is kept out of the catalog. */
const Manifest = v.object({
  branch: v.optional(v.string()),
  head: v.optional(v.string()),
  conflicted: v.boolean(),
  /** How the index differed from HEAD. A staged deletion has no entry. */
  staged: v.array(v.object({ path: v.string(), entry: v.optional(v.object({ mode: v.string(), oid: v.string() })) })),
  ignored: v.array(v.string()),
  /** Files and folders that existed but were not stored. */
  unseen: v.array(v.string()),
});
export type Manifest = v.InferOutput<typeof Manifest>;

export async function readManifest(project: Project, { tree }: Snapshot): Promise<Manifest> {
  return parseJson(Manifest, (await readBlob(storeOf(project), `${tree}:manifest.json`)).toString());
}

export async function readBlob(place: Place, name: string): Promise<Buffer> {
  return Buffer.from(await git(place, ['cat-file', 'blob', name]), 'latin1');
}

/** Each of `wanted` with its contents, a few megabytes at a time. Fails before the first if any is missing. */
export async function* readBlobs<T extends { oid: string }>(place: Place, wanted: T[]): AsyncGenerator<[T, Buffer]> {
  if (wanted.length === 0) return;
  const lines = (some: T[]): string => some.map(({ oid }) => `${oid}\n`).join('');
  const answers = (await git(place, ['cat-file', '--batch-check=%(objectsize)'], lines(wanted))).split('\n');
  const missing = answers.find((answer) => answer.endsWith('missing'));
  if (missing) throw new Failure(`The repository at ${place.top} is damaged: ${missing}.`);
  for (let start = 0, end = 0; start < wanted.length; start = end) {
    for (let bytes = 0; end < wanted.length && bytes < BATCH_BYTES; end++) bytes += Number(answers[end]);
    const batch = wanted.slice(start, end);
    const output = Buffer.from(await git(place, ['cat-file', '--batch=%(objectsize)'], lines(batch)), 'latin1');
    let offset = 0;
    for (const [index, one] of batch.entries()) {
      const from = output.indexOf('\n', offset) + 1;
      offset = from + Number(answers[start + index]) + 1;
      yield [one, output.subarray(from, offset - 1)];
    }
  }
}
