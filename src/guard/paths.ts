import { closeSync, lstatSync, openSync, readdirSync, readlinkSync, readSync, type Stats } from 'node:fs';

export const MAX_PATH = 4096;
const MAX_LINKS = 40;
const MAX_ENTRIES = 20_000;
const MAX_TEXT = 2 ** 20;

/** Resolves links and `..` as the kernel does. Unlike `realpath` it follows dangling links and keeps a missing tail. */
export function realPath(absolute: string): string {
  const pending = segments(absolute).reverse();
  let done: string[] = [];
  let missingFrom = Number.POSITIVE_INFINITY;
  let links = 0;
  for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
    if (name === '..') done.pop();
    else done.push(composed(done, name));
    if (name === '..' || done.length > missingFrom) continue;
    const path = `/${done.join('/')}`;
    const entry = entryAt(path);
    missingFrom = entry ? Number.POSITIVE_INFINITY : done.length;
    // /proc/self and /dev/stdout would lead to the guard's own files, not the command's.
    if (!entry?.isSymbolicLink() || /^\/(proc|dev)\//.test(path) || links++ >= MAX_LINKS) continue;
    const target = readlinkSync(path);
    done = target.startsWith('/') ? [] : done.slice(0, -1);
    pending.push(...segments(target).reverse());
  }
  return `/${done.join('/')}`;
}

/** Undefined for whatever cannot be looked at: missing, forbidden, too long or not a path at all. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** The first megabyte of a regular file. */
export function startOfFile(path: string): string | undefined {
  const real = realPath(path);
  const entry = entryAt(real);
  if (!entry?.isFile()) return undefined;
  try {
    const descriptor = openSync(real, 'r');
    const bytes = Buffer.alloc(Math.min(entry.size, MAX_TEXT));
    const length = readSync(descriptor, bytes);
    closeSync(descriptor);
    return bytes.toString('utf8', 0, length);
  } catch {
    // The command will not be able to read it either.
    return undefined;
  }
}

/** Whether anything below `folder` has a name that `wanted` accepts. In a tree too large to search, it may. */
export function holdsName(folder: string, wanted: (name: string) => boolean): boolean {
  const pending = entryAt(folder)?.isDirectory() ? [folder] : [];
  let seen = 0;
  try {
    for (const dir of pending) {
      for (const entry of readdirSync(dir, { withFileTypes: true })) {
        if (wanted(entry.name) || ++seen > MAX_ENTRIES) return true;
        if (entry.isDirectory()) pending.push(`${dir}/${entry.name}`);
      }
    }
    return false;
  } catch {
    return true;
  }
}

/** Whether a path that may hold wildcards can name `path` or a folder above it. */
export function mayContain(pattern: string, path: string): boolean {
  return segments(pattern).length <= segments(path).length && sharesStart(pattern, path);
}

/** Whether a path that may hold wildcards can name `folder` or something below it. */
export function mayBeWithin(pattern: string, folder: string): boolean {
  return segments(pattern).length >= segments(folder).length && sharesStart(pattern, folder);
}

export function segments(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}

/** On macOS a name with accents has two spellings: Finder and git give the decomposed one, Claude Code the other. */
function composed(folder: string[], name: string): string {
  const other = name.normalize();
  if (other === name) return name;
  const [given, same] = [name, other].map((spelling) => entryAt(`/${[...folder, spelling].join('/')}`));
  return given && given.ino === same?.ino && given.dev === same.dev ? other : name;
}

function sharesStart(pattern: string, path: string): boolean {
  const names = segments(path);
  return segments(pattern)
    .slice(0, names.length)
    .every((glob, index) => matchesName(glob, names[index] ?? ''));
}

/** Case is ignored, as on macOS's default file system. No regular expression: `*a*a*a*b` would make one crawl. */
export function matchesName(glob: string, name: string): boolean {
  if (name.startsWith('.') && !glob.startsWith('.')) return false;
  const wanted = glob.normalize().toLowerCase();
  const actual = name.normalize().toLowerCase();
  if (wanted === actual) return true;
  const [first = '', ...pieces] = wanted.replace(/\[[^[\]]+\]/g, '?').split('*');
  const fits = (piece: string, at: number): boolean =>
    at + piece.length <= actual.length && piece.split('').every((char, i) => char === '?' || char === actual[at + i]);
  const last = pieces.pop();
  if (!fits(first, 0)) return false;
  let at = first.length;
  if (last === undefined) return at === actual.length;
  for (const piece of pieces) {
    while (at <= actual.length && !fits(piece, at)) at++;
    at += piece.length;
  }
  return at <= actual.length - last.length && fits(last, actual.length - last.length);
}
