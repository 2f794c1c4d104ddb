import { lstatSync, type Stats } from 'node:fs';
import { codeOf } from '../system/errors.ts';
import { unlessMissing } from '../system/files.ts';

/** A path from the top of the work tree, one character per byte: file names need not be valid UTF-8. */
export type RawPath = string;

export function shown(path: RawPath): string {
  return Buffer.from(path, 'latin1').toString();
}

export function onDisk(top: string, path: RawPath): Buffer {
  return Buffer.concat([Buffer.from(`${top}/`), Buffer.from(path, 'latin1')]);
}

/** What lies at `path` itself, never what a link there points to. */
export function lookAt(top: string, path: RawPath): Stats | undefined {
  try {
    return unlessMissing(() => lstatSync(onDisk(top, path)));
  } catch (error) {
    // A parent is a link that leads in a circle.
    if (codeOf(error) === 'ELOOP') return undefined;
    throw error;
  }
}

/** `a/b/c` gives `a` and `a/b`. */
export function parentsOf(path: RawPath): RawPath[] {
  return [...path.matchAll(/\//g)].map((slash) => path.slice(0, slash.index));
}

/** The path as git reads and prints it on a line: in C quotes if it holds a quote, a backslash or a control code. */
export function quoted(path: RawPath): string {
  const escaped = path.replace(/["\\]|[^ -~\x80-\xff]/g, (byte) => {
    return `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`;
  });
  return escaped === path ? path : `"${escaped}"`;
}

export function raw(path: string): RawPath {
  return Buffer.from(path).toString('latin1');
}

/** The top of the work tree is `''`. */
export function childOf(folder: RawPath, name: RawPath): RawPath {
  return folder === '' ? name : `${folder}/${name}`;
}

/** Whether `path` is one of `roots` or lies below one. */
export function isUnder(path: RawPath, roots: Set<RawPath>): boolean {
  return roots.has(path) || parentsOf(path).some((parent) => roots.has(parent));
}
