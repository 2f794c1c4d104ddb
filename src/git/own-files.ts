export const PATCH_FOLDER = '.claude/limit-snapshots';

/** What overtime writes at the top of a work tree. */
export const OWN_FILES = [
  `${PATCH_FOLDER}/`,
  '.claude/overtime-rules.md',
  '.claude/overtime-log.md',
  '.claude/RESUME.md',
];

export function isOwnFile(path: string): boolean {
  return OWN_FILES.some((own) => (own.endsWith('/') ? `${path}/`.startsWith(own) : path === own));
}
