import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { redact } from '../../secrets/redact.ts';
import { jobFile } from '../../state/paths.ts';
import { readText, writeAtomic, writeOnce } from '../../system/files.ts';
import { clip } from '../../system/text.ts';

const LONGEST_NOTE = 8000;

/** Puts the rules where the user can read them during the run. The job script deletes the file after a crash. */
export function showRules(id: string, top: string, rules: string): void {
  const path = ownFile(top, 'overtime-rules.md');
  if (!path) return;
  writeAtomic(jobFile(id, 'rules-path'), path);
  writeAtomic(path, rules, { mode: 0o644 });
}

export function removeRunFiles(id: string): void {
  const shown = readText(jobFile(id, 'rules-path'));
  const paths = [...(shown ? [shown] : []), jobFile(id, 'permissions.json'), jobFile(id, 'rules-path')];
  for (const path of paths) rmSync(path, { force: true });
}

/** Writes RESUME.md, unless the agent has. Only a draft of ours that nobody has touched is replaced. */
export function draftResumeNote(top: string, text: string): void {
  const path = ownFile(top, 'RESUME.md');
  if (!path) return;
  const signed = (body: string): string => `<!-- overtime draft ${body.length} -->\n${body}`;
  const present = readText(path);
  if (present === undefined) writeOnce(path, signed(redact(text)), { mode: 0o644 });
  else if (present === signed(present.slice(present.indexOf('\n') + 1)))
    writeAtomic(path, signed(redact(text)), { mode: 0o644 });
}

/** RESUME.md, if it has been written since then. An older one is about other work. */
export function readResumeNote(top: string, since: number): string | undefined {
  const path = ownFile(top, 'RESUME.md');
  const fresh = path && (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since;
  return fresh ? clip(readText(path) ?? '', LONGEST_NOTE) : undefined;
}

/** Undefined where a link, which a cloned repository could bring, would lead out of the project. */
function ownFile(top: string, name: string): string | undefined {
  const folder = lstatSync(join(top, '.claude'), { throwIfNoEntry: false });
  if (folder && !folder.isDirectory()) return undefined;
  const path = join(top, '.claude', name);
  return lstatSync(path, { throwIfNoEntry: false })?.isFile() === false ? undefined : path;
}
