import type { RawPath } from '../../git/paths.ts';
import { SYMLINK } from '../../git/status.ts';

// A git tree has no permissions, no empty folders and nothing named .git. So unusual permissions go into the name, as
// in `.env%=600`; each folder has an entry such as `%=755`; and `%` and the dot of `.git` are escaped.

/** What lay at a path. The `oid` is that of a file's bytes or a link's target. */
export type Item = { kind: 'file' | 'link' | 'folder'; permissions: number; oid: string };
type Shape = Omit<Item, 'oid'>;

export function sameItem(a: Item | undefined, b: Item | undefined): boolean {
  return a?.kind === b?.kind && a?.permissions === b?.permissions && a?.oid === b?.oid;
}

/** The kind and permissions in a mode from `lstat`. */
export function shapeOf(mode: number): Shape {
  const type = mode & 0o170000;
  if (type === 0o120000) return { kind: 'link', permissions: 0o777 };
  return { kind: type === 0o040000 ? 'folder' : 'file', permissions: mode & 0o7777 };
}

export function toTree(path: RawPath, { kind, permissions }: Shape): { name: RawPath; mode: string } {
  const name = escaped(path);
  const suffix = `%=${permissions.toString(8)}`;
  if (kind === 'link') return { name, mode: SYMLINK };
  if (kind === 'folder') return { name: `${name}/${suffix}`, mode: '100644' };
  const usual = permissions === 0o644 || permissions === 0o755;
  return { name: usual ? name : name + suffix, mode: permissions & 0o100 ? '100755' : '100644' };
}

export function fromTree(name: RawPath, mode: string, oid: string): { path: RawPath; item: Item } {
  const suffix = /(\/?)%=([0-7]+)$/.exec(name);
  const path = name.slice(0, suffix?.index).replace(/%(25|2e)/g, (_, code) => (code === '25' ? '%' : '.'));
  if (mode === SYMLINK) return { path, item: { kind: 'link', permissions: 0o777, oid } };
  const permissions = Number.parseInt(suffix?.[2] ?? mode.slice(3), 8);
  return { path, item: { kind: suffix?.[1] ? 'folder' : 'file', permissions, oid } };
}

export function escaped(path: RawPath): RawPath {
  return path.replaceAll('%', '%25').replace(/(?<=^|\/)\.(?=git(modules)?(\/|$))/gi, '%2e');
}
