import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { morning, paste } from './rig.ts';

const stateOf = (box) => [
  box.git('rev-parse', 'HEAD'),
  box.git('status', '--porcelain'),
  box.git('diff'),
  box.git('diff', '--cached'),
];

test('going back gives the evening exactly as it was, in odd paths, and loses nothing', async (context) => {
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
  box.write('src/lexer.ts', 'Edited\n');
  const screen = await report();
  expect(screen).toContain('Uncommitted as of now: src/lexer.ts, .env, half-done.txt');
  const { stdout: diff } = await paste(box, screen, 'Review the diff');
  expect(diff).toContain('+++ b/src/lexer.ts');
  expect(diff).not.toContain('README.md');

  const { stdout } = await paste(box, screen, 'Go back');
  expect(stateOf(box)).toEqual(prepared);
  expect(box.git('rev-parse', `overtime-${job.id}`)).toBe(job.tree.head);
  expect(await report()).toContain('HEAD no longer holds the commits');
  await box.run('sh', ['-c', /Undo with: (.*)/.exec(stdout)[1]], { reject: true });
  expect(readFileSync(join(box.project, 'half-done.txt'), 'utf8')).toBe('Left over\n');
  expect(readFileSync(join(box.project, 'src/lexer.ts'), 'utf8')).toBe('Edited\n');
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

  await paste(box, await report(), 'Stage the reverse');
  expect(box.git('diff', '--cached', '--name-status', job.run.base)).toBe('A\tmine.txt');
});

test('a run that made no commit is undone by its snapshot alone', async (context) => {
  const { box, job, report, rewrite } = await morning(context, { commits: [] });
  box.git('reset', '-q', 'HEAD~');
  const head = box.git('rev-parse', 'HEAD');
  rewrite({ tree: { ...job.tree, head }, run: { ...job.run, base: head } }, { state: 'done', reason: 'Finished.' });
  const made = box.write('made.txt', 'Night\n');
  box.write('README.md', 'Night\n');
  expect(readFileSync(await report('--html'), 'utf8')).toContain('made.txt');
  const screen = await report();
  expect((await paste(box, screen, 'Review what is uncommitted')).stdout).toMatch(/\?\? made.txt.*\+Night/s);
  await paste(box, screen, 'Put the files back');
  expect(existsSync(made)).toBe(false);
  expect(box.git('status', '--porcelain')).toBe('?? PLAN.md');
});
