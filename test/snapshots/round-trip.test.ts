import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { locate } from '../../src/git/git.ts';
import { onDisk, parentsOf } from '../../src/git/paths.ts';
import { restoreSnapshot } from '../../src/snapshots/restore.ts';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { sandbox } from '../support/sandbox.ts';
import { filesIn, readTree } from './trees.ts';

// Few names, so that files, folders and links keep taking each other's places. macOS refuses names that are not UTF-8.
const odd = ['two words ', '-n', '"q"\\', 'line\nbreak', ':(top)*', '\xe6\x97\xa5', '\t', 'a%=600', '%2e', 'git~1'];
if (process.platform === 'linux') odd.push('\xff\xe9');
const name = fc.oneof({ arbitrary: fc.constantFrom('a', 'b'), weight: 2 }, fc.constantFrom(...odd));
const text = fc
  .array(fc.constantFrom('one\n', 'two \n', 'dos\r\n', '\n', '-- \n', 'end'))
  .map((lines) => lines.join(''));
const edits = fc.array(
  fc.record({
    path: fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join('/')),
    kind: fc.constantFrom('file', 'file', 'private', 'program', 'folder', 'link', 'delete'),
    content: fc.oneof(text, fc.uint8Array()),
  }),
  { maxLength: 8 },
);
const history = fc.record({
  committed: fc.option(edits),
  staged: edits,
  unstaged: edits,
  later: edits,
  moveOn: fc.boolean(),
});

test('a snapshot restores any work tree exactly, and its patch the tracked files', {
  timeout: 600_000,
}, async (context) => {
  const box = sandbox(context);
  const top = box.project;
  const git = (...args) => execFileSync('git', args, { cwd: top, env: box.env, encoding: 'latin1', stdio: 'pipe' });
  const state = () => ({ files: readTree(top), index: git('ls-files', '--stage', '-z') });
  const commit = () => git('add', '-A') + git('commit', '-qm', 'Work', '--allow-empty');
  const empty = (...kept) => {
    for (const entry of readdirSync(top, 'latin1')) {
      if (!kept.includes(entry)) rmSync(onDisk(top, entry), { recursive: true });
    }
  };

  const property = fc.asyncProperty(history, async ({ committed, staged, unstaged, later, moveOn }) => {
    empty();
    git('init', '-q', '--template=');
    git('config', 'core.protectNTFS', 'false');
    if (committed) {
      edit(top, committed);
      commit();
    }
    edit(top, staged);
    git('add', '-A');
    edit(top, unstaged);
    const then = state();
    const tracked = new Set(git('ls-files', '-z').split('\0'));
    const patched = Object.entries(filesIn(top)).filter(([path]) => tracked.has(path));
    const snapshot = await takeSnapshot(top, 'limit', box.env);
    expect(state()).toEqual(then);

    edit(top, later);
    if (moveOn) commit();
    const now = state();
    const repo = await locate(top, box.env);
    const { undo } = await restoreSnapshot(repo, snapshot);
    expect(state()).toEqual({ files: then.files, index: moveOn ? now.index : then.index });
    await restoreSnapshot(repo, undo);
    expect(state()).toEqual(now);

    const patch = join(top, `.claude/limit-snapshots/${snapshot.name}.patch`);
    // git apply cannot read git's own header for a folder whose name ends in a space.
    if (readFileSync(patch, 'latin1').includes('words /')) return;
    empty('.git', '.claude');
    rmSync(join(top, '.git/index'), { force: true });
    if (snapshot.head) git('reset', '-q', '--hard', snapshot.head);
    // Nor can it put a folder in place of a link that leads in a circle.
    if (Object.entries(filesIn(top)).some(([path, what]) => /(^|\/)b$/.test(path) && what === 'link b')) return;
    if (statSync(patch).size > 0) git('apply', patch);
    expect(filesIn(top)).toEqual(Object.fromEntries(patched));
  });
  await fc.assert(property, { numRuns: Number(process.env.RUNS ?? 20) });
});

function edit(top, changes) {
  for (const { path, kind, content } of changes) {
    for (const parent of parentsOf(path)) {
      const folder = onDisk(top, parent);
      if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
      rmSync(folder, { force: true });
      mkdirSync(folder);
    }
    const file = onDisk(top, path);
    rmSync(file, { recursive: true, force: true });
    if (kind === 'link') symlinkSync(content.length % 2 ? 'b' : 'no/where', file);
    else if (kind === 'folder') mkdirSync(file, 0o750);
    else if (kind !== 'delete')
      writeFileSync(file, content, { mode: { program: 0o755, private: 0o600 }[kind] ?? 0o644 });
  }
}
