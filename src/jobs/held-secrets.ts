import { accessSync, constants, rmSync, statSync } from 'node:fs';
import * as v from 'valibot';
import { jobFile } from '../state/paths.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const texts = v.record(v.string(), v.string());
/** `env` by variable, `record` by the path of the field that job.json has blanked. */
const Held = v.object({ version: v.literal(1), env: texts, record: texts });
type Held = v.InferOutput<typeof Held>;

/** The secrets that a job needs to run. They lie in the runtime folder, so there are none after a reboot. */
export function heldSecrets(id: string): Held {
  const path = heldFile(id);
  return parseIfValid(Held, path && readText(path)) ?? { version: 1, env: {}, record: {} };
}

export function holdSecrets(id: string, part: 'env' | 'record', secrets: Record<string, string>): void {
  const held = heldSecrets(id);
  if (Object.entries(secrets).every(([key, value]) => held[part][key] === value)) return;
  let path = heldFile(id);
  if (!path) {
    path = newRuntimeFile(id);
    writeAtomic(jobFile(id, 'secrets-path'), path);
  }
  writeAtomic(path, JSON.stringify({ ...held, [part]: { ...held[part], ...secrets } }));
}

/** job.sh does the same. */
export function dropSecrets(id: string): void {
  const files = [heldFile(id), jobFile(id, 'secrets-path'), jobFile(id, 'env.json')];
  for (const path of files) if (path) rmSync(path, { force: true });
}

/** The folder may be shared, so nobody must be able to guess the name. */
export function newRuntimeFile(id: string): string {
  return `${runtimeDir()}/overtime-${id}-${crypto.randomUUID()}.json`;
}

/** After a reboot, another user could have put a file of that name in a shared folder. */
export function ifStillOurs(path: string | undefined): string | undefined {
  return path && statSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.() ? path : undefined;
}

function heldFile(id: string): string | undefined {
  return ifStillOurs(readText(jobFile(id, 'secrets-path')));
}

/** A folder that no backup takes and that a reboot empties. On macOS that is the user's own TMPDIR. */
function runtimeDir(): string {
  const { XDG_RUNTIME_DIR, TMPDIR } = process.env;
  return [XDG_RUNTIME_DIR, '/dev/shm', TMPDIR].find(isWritable) ?? '/tmp';
}

function isWritable(folder: string | undefined): boolean {
  if (folder?.[0] !== '/') return false;
  try {
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}
