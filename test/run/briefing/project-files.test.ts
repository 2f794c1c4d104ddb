import { appendFileSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { draftResumeNote, readResumeNote, showRules } from '../../../src/run/briefing/project-files.ts';
import { sandbox } from '../../support/sandbox.ts';

test("a draft of RESUME.md replaces an earlier draft, but never the agent's words", (context) => {
  const { project } = sandbox(context);
  const file = join(project, '.claude/RESUME.md');
  draftResumeNote(project, 'first\n');
  draftResumeNote(project, 'second\n');
  expect(readResumeNote(project, 0)).toMatch(/second\n$/);
  appendFileSync(file, 'Next: the lexer.\n');
  draftResumeNote(project, 'third\n');
  expect(readFileSync(file, 'utf8')).toMatch(/second\nNext: the lexer.\n$/);
  expect(readResumeNote(project, Date.now() + 60_000)).toBeUndefined();
});

test("a repository's links lead neither a write nor a read out of the project", (context) => {
  const box = sandbox(context);
  const [elsewhere, other] = [join(box.home, 'elsewhere'), join(box.home, 'other')];
  mkdirSync(elsewhere);
  symlinkSync(elsewhere, join(box.project, '.claude'));
  draftResumeNote(box.project, 'text');
  showRules('abc234', box.project, 'rules');
  expect(readdirSync(elsewhere)).toEqual([]);

  mkdirSync(join(other, '.claude'), { recursive: true });
  symlinkSync(join(box.home, '.gitconfig'), join(other, '.claude/RESUME.md'));
  expect(readResumeNote(other, 0)).toBeUndefined();
});
