import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { morning, paste } from './rig.ts';

const stateOf = (box) => [
  box.git('rev-parse', 'HEAD'),
  box.git('status', '--porcelain'),
  box.git('diff'),
  box.git('diff', '--cached'),
];

test('undoing a night of release 0.1.1 gives the evening exactly as it was, in odd paths, and loses nothing', async (context) => {
  const { box, job, report, prepared } = await morning(context, {
    homeName: `Zoë's "$HOME"`,
    projectName: `café $x 'q' \`id\``,
    prepare(box) {
      box.write('README.md', 'Staged\n');
      box.git('add', '.');
      box.write('README.md', 'Staged, then edited\n');
      box.write('PLAN.md', '');
      box.write('.env', 'KEY=1\n');
      return stateOf(box);
    },
  });
  box.write('half-done.txt', 'Left over\n');
  const screen = await report();
  expect(screen).toContain('Uncommitted as of now: .env, half-done.txt');
  const { stdout: diff } = await paste(box, screen, 'Review the diff');
  expect(diff).toContain('+++ b/src/lexer.ts');
  expect(diff).not.toContain('README.md');

  await paste(box, screen, 'Undo the job');
  expect(readFileSync(join(box.project, 'half-done.txt'), 'utf8')).toBe('Left over\n');
  rmSync(join(box.project, 'half-done.txt'));
  expect(stateOf(box)).toEqual(prepared);
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
  await paste(box, await report(), 'It is undone');
  expect(box.git('rev-parse', 'HEAD')).toBe(job.tree.head);
});

test("once the user has built on the night, only the run's commits are reversed, merges and all", async (context) => {
  const { box, job, report, rewrite } = await morning(context);
  box.git('switch', '-qc', 'side', 'HEAD~2');
  box.write('side.txt', 'Side\n');
  box.git('add', '.');
  box.git('commit', '-qm', 'Side');
  box.git('switch', '-q', 'main');
  box.git('merge', '-q', '--no-edit', 'side');
  box.git('commit', '-q', '--allow-empty', '-m', 'Empty');
  rewrite({ tree: { ...job.tree, head: box.git('rev-parse', 'HEAD') } }, { state: 'done', reason: 'Finished.' });
  box.write('mine.txt', 'Mine\n');
  box.git('add', '.');
  box.git('commit', '-qm', 'Mine');

  await paste(box, await report(), 'Undo the job');
  expect(box.git('diff', '--name-status', job.run.base, 'HEAD')).toBe('A\tmine.txt');
  expect(box.git('status', '--porcelain')).toBe('');
});

test('a night whose snapshot has been pruned can still be reverted', async (context) => {
  const { box, job, report, rewrite } = await morning(context);
  rewrite({ run: { ...job.run, snapshot: '20000101-000000' } }, { state: 'done', reason: 'Finished.' });
  expect((await box.cli(['undo'])).stderr).toContain('No snapshot holds');
  await paste(box, await report(), 'Its snapshot is gone');
  expect(box.git('diff', '--cached', job.run.base)).toBe('');
});
