import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Links into the repository. Claude Code copies what they lead to when it installs the plugin. */
export const SOURCE = join(import.meta.dirname, 'source');
export const DATA = process.env.CLAUDE_PLUGIN_DATA;
export const PACKAGE = join(DATA, 'package');
export const BIN = join(DATA, 'bin');
export const FAILURE_LOG = join(DATA, 'build-failed.log');
/** In a finished build: the digest of its source. */
export const STAMP = 'built-from';
export const WORK_PREFIX = 'building-';

/** A version number would miss the changes in a marketplace that is a local clone. */
export function digestOf(path = SOURCE) {
  const parts = statSync(path).isDirectory()
    ? readdirSync(path).map((name) => `${name} ${digestOf(join(path, name))}\n`)
    : [readFileSync(path)];
  return parts.reduce((hash, part) => hash.update(part), createHash('sha256')).digest('hex');
}

export function workFolders() {
  return readdirSync(DATA)
    .filter((name) => name.startsWith(WORK_PREFIX))
    .map((name) => join(DATA, name));
}
