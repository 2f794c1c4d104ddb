import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readText } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import type { Repository } from './git.ts';
import { OWN_FILES } from './own-files.ts';

/** Keeps overtime's files out of `git status` and of commits, without touching the project's .gitignore. */
export async function excludeIn(repo: Repository, paths = OWN_FILES): Promise<void> {
  // Linked work trees read the main one's file.
  const file = join(repo.commonDir, 'info/exclude');
  if (!lacking(file, paths)) return;
  mkdirSync(dirname(file), { recursive: true });
  await withLock(file, () => appendFileSync(file, lacking(file, paths)));
}

function lacking(file: string, paths: string[]): string {
  const text = readText(file) ?? '';
  const present = new Set(text.split(/\r?\n/));
  const lines = ['# overtime', ...paths.map((path) => `/${path}`)].filter((line) => !present.has(line));
  if (lines.length === 0) return '';
  return `${text === '' || text.endsWith('\n') ? '' : '\n'}${lines.join('\n')}\n`;
}
