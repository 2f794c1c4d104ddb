import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAround } from '../../src/jobs/choose.ts';
import { writeNote } from '../../src/jobs/session-notes.ts';
import { readEntry, saveJob } from '../../src/jobs/store.ts';
import { markRead, markUnread } from '../../src/jobs/unread.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { readLeftOver } from '../../src/report/left-over.ts';
import { entriesOfNight, tallyOf } from '../../src/report/night.ts';
import { jobFile } from '../../src/state/paths.ts';
import { HOUR } from '../../src/system/clock.ts';
import { aJob } from '../support/job.ts';
import { sandbox } from '../support/sandbox.ts';
import { scripted } from '../undo/rig.ts';
import { QUESTION, queueMorning, TOKEN } from './rig.ts';

test('the night is reported from any folder, what needs the user first, with commands that work', async (context) => {
  const { box, jobs, cli, api } = await queueMorning(context);
  const [checked, asking, unchecked, failed] = jobs.map(({ id }) => id);
  expect(await cli([])).toMatch(
    new RegExp(
      `^Night: +4 jobs: 2 need you, 1 done, 1 done but unchecked\\.\n +${asking} .*per API key.*report --all`,
      's',
    ),
  );
  const screen = await cli(['report', '--all']);
  expect(screen).toMatch(/NEEDS YOU\nBlocked: Add rate.*\nFailed: .*ENDED\nDone: Move.*\nDone, unchecked: .*TIMELINE/s);
  expect(screen.replaceAll('\n  ', ' ')).toContain(`It asks: ${QUESTION}`);
  expect(screen).toContain(`Answer it: overtime-ctl reply ${asking} "your answer"`);
  expect(screen).toContain('It left its work in 2 files');
  expect(screen).toContain('~/shop on overtime/move-the-cart');
  expect(existsSync(join(box.state, 'unread', checked))).toBe(false);

  const night = await box.json(['report', '--all']);
  expect(night.jobs.map(({ id, group, verified }) => [id, group, verified])).toEqual([
    [asking, 'needs-you', null],
    [failed, 'needs-you', false],
    [checked, 'ended', true],
    [unchecked, 'ended', null],
  ]);
  expect(night.commits).toBe(8);
  const run = async (job, name) => {
    const { steps } = night.jobs.find(({ id }) => id === job).commands.find((command) => command.name === name);
    return (await box.run('sh', ['-c', steps.join(' && ')], { cwd: '/', reject: true })).stdout;
  };
  const left = await run(unchecked, 'review-uncommitted');
  expect(left).toMatch(/--- \/dev\/null\n\+\+\+ b\/UPGRADE.md\n@@.*\n\+# Upgrading/);
  expect(left).not.toMatch(new RegExp(`${TOKEN}|4711`));
  expect(await run(checked, 'review')).toContain('+++ b/src/lexer.ts');

  // The main checkout sees the jobs of its work trees, and only those.
  expect((await box.json(['report'], { cwd: box.project })).id).toBe(unchecked);
  expect((await box.json(['status'], { cwd: api })).lastJob.id).toBe(failed);
  expect(await cli(['logs'], box.project)).toContain('It left its work');

  await run(checked, 'merge');
  box.git('worktree', 'remove', '--force', jobs[0].project);
  const merged = await box.json(['report', checked]);
  expect(merged).toMatchObject({ notes: [], work: { count: 5, mergedInto: 'main', uncommitted: [] } });
  expect(merged.commands.map(({ name }) => name)).not.toContain('merge');

  saveJob({ ...jobs[1], id: 'reply2', continues: asking });
  writeNote(jobs[1].session.id, 'job', { id: 'reply2' });
  box.write(jobFile('reply2', 'moves.json'), readFileSync(jobFile(asking, 'moves.json')));
  writeVerdict('reply2', { state: 'done', at: Date.now(), reason: 'Finished.' });
  const answered = await box.json(['report', '--all']);
  expect(answered).toMatchObject({ summary: '1 needs you, 1 done, 2 done but unchecked, 1 continued', commits: 8 });
  expect(answered.jobs.find(({ id }) => id === asking)).not.toHaveProperty('remedy');
  expect(await box.cli(['report', '--all', checked])).toMatchObject({ exitCode: 2 });
});

test('a night reaches back to when its jobs were set up, and takes in what is unread or still to come', (context) => {
  const { box } = scripted(context);
  const ended = (id, from, to, state = 'done') => {
    saveJob(aJob({ id, createdAt: from * HOUR }));
    if (to) writeVerdict(id, { state, at: to * HOUR, reason: 'It ended.' });
    return readEntry(id);
  };
  const all = [ended('old', 1, 5), ended('first', 30, 33), ended('last', 30, 60), ended('off', 61, 90, 'cancelled')];
  all.push(ended('later', 31), ended('stopped', 32));
  box.write(jobFile('stopped', 'parked'), 'The budget of the night is spent.');
  const ids = () => entriesOfNight(all, Date.now()).map(({ id }) => id);
  markUnread('old', box.project);
  expect(ids()).toEqual(['old', 'first', 'last', 'later', 'stopped']);
  markRead('old');
  expect(tallyOf(entriesOfNight(all, Date.now()))).toBe('2 done but unchecked, 1 waiting, 1 not started');
});

test("a repository's work trees count as the repository, wherever they lie", (context) => {
  const box = sandbox(context);
  const [beside, other] = [join(box.home, 'beside'), join(box.home, 'other')];
  const removed = join(box.project, '.claude/worktrees/gone');
  box.git('worktree', 'add', '-q', beside);
  box.git('init', '-q', box.home);
  mkdirSync(other);
  for (const cwd of [box.project, join(beside, 'src')]) {
    expect([box.project, beside, removed, other].map((top) => isAround(cwd, top))).toEqual([true, true, true, false]);
  }
  expect(isAround(join(box.home, 'elsewhere'), other)).toBe(false);
});

test("the diff of uncommitted work is the job's own, for every kind of file", async (context) => {
  const { box, job, attempt, sh } = scripted(context);
  sh('echo old > gone; echo old > link; echo old > private; commit Evening');
  await attempt(() => {
    sh(`echo one > both; commit Night; echo two >> both; echo é > 'é "*"'; printf '\\0' > binary; echo new > private`);
    for (const name of ['gone', 'link']) rmSync(join(box.project, name));
    symlinkSync('README.md', join(box.project, 'link'));
    chmodSync(join(box.project, 'private'), 0o600);
  });
  sh('echo Morning >> both');
  const told = (await readLeftOver(job)).map(({ path, hunks, withheld }) => [
    path,
    withheld ?? hunks.match(/^[+-].*/gm).join(' '),
  ]);
  expect(Object.fromEntries(told)).toEqual({
    binary: 'Binary, or over 1 MB.',
    both: '+one +two',
    gone: '-old',
    link: '+README.md',
    private: '-old +new',
    'é "*"': '+é',
  });
});
