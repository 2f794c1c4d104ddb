import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from './support/sandbox.ts';

// These files were written by the release that introduced the format. They are never edited.
const FORMAT_1 = join(ROOT, 'test/fixtures/format-1');
const [JOB, SESSION] = ['4fehgh', '1cf04d60-f650-4c53-82c9-f221362f23ea'];

test("a job of format 1 opens whole, with its log, its report and its session's budget", async (context) => {
  const box = sandbox(context);
  cpSync(join(FORMAT_1, 'state'), box.state, { recursive: true });
  box.write(join(box.claudeDir, `projects/-home-dev-app/${SESSION}.jsonl`), '');

  expect(await box.json(['list', '--all'])).toMatchObject([
    { id: JOB, state: 'done', dueAt: '2027-01-02T09:07:19.000Z', sessionId: SESSION, project: '/home/dev/app' },
  ]);
  const { stdout: log } = await box.cli(['logs', JOB]);
  expect(log).toMatch(
    /Committed your work[\s\S]*\$ git push[\s\S]*Refused Bash[\s\S]*5-hour limit[\s\S]*Ended as done/,
  );
  expect((await box.cli(['report', JOB])).stdout).toMatch(/Build the parser[\s\S]*git push/);
  expect(await box.json(['status', '--session', SESSION])).toMatchObject({
    budget: { cap: { unit: 'usd', value: 20 } },
    job: { id: JOB },
  });
});

test('a record of a later format is named as such, and left as it is', async (context) => {
  const box = sandbox(context);
  cpSync(join(FORMAT_1, 'state'), box.state, { recursive: true });
  const record = join(box.state, 'jobs', JOB, 'job.json');
  const later = readFileSync(record, 'utf8').replace('"version": 1', '"version": 2');
  box.write(record, later);
  expect((await box.cli(['start', JOB])).stderr).toContain('written by a newer overtime');
  expect(readFileSync(record, 'utf8')).toBe(later);
});

test('settings of format 1 keep their values', async (context) => {
  const box = sandbox(context);
  cpSync(join(FORMAT_1, 'config.json'), join(box.home, '.config/overtime/config.json'));
  const values = await Promise.all(['buffer', 'jobBudget', 'rules'].map((key) => box.cli(['config', 'get', key])));
  expect(values.map(({ stdout }) => stdout)).toEqual(['45s', '$10', expect.stringContaining('Use tabs.')]);
});

test('a snapshot of format 1 restores its files and what was staged', async (context) => {
  const box = sandbox(context);
  rmSync(join(box.project, '.git'), { recursive: true });
  box.git('init', '-q', '-b', 'empty');
  box.git('fetch', '-q', join(FORMAT_1, 'snapshot.bundle'), 'refs/*:refs/*');
  box.git('checkout', '-qf', '-B', 'main', 'main~1');
  await box.cli(['restore', '20270102-090715'], { reject: true });
  expect(box.git('status', '--porcelain')).toBe('MM README.md\n?? notes.txt');
  expect(readFileSync(join(box.project, 'README.md'), 'utf8')).toBe('# Project\nStaged.\nUnstaged.\n');
});
