import * as v from 'valibot';
import { jobFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const Proof = v.variant('holds', [
  v.object({ holds: v.literal(true), by: v.string() }),
  v.object({ holds: v.literal(false), why: v.string() }),
]);

/** What the trial before bedtime showed. It is what the user is told, so it binds every attempt. */
export type Proof = v.InferOutput<typeof Proof>;

export function readProof(id: string): Proof | undefined {
  return parseIfValid(Proof, readText(proofFile(id)));
}

export function saveProof(id: string, proof: Proof): void {
  writeAtomic(proofFile(id), JSON.stringify({ version: 1, ...proof }));
}

export function prefixFile(id: string): string {
  return jobFile(id, 'confine.sh');
}

function proofFile(id: string): string {
  return jobFile(id, 'confinement.json');
}
