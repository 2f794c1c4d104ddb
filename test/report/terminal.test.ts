import { existsSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import xterm from '@xterm/headless';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { recordEvent } from '../../src/jobs/events.ts';
import { HOUR } from '../../src/system/clock.ts';
import { wrap } from '../../src/system/columns.ts';
import { HOSTILE, morning } from './rig.ts';

test('the report gives the recorded facts, and marks the job read', async (context) => {
  const { box, job, truth, report, json } = await morning(context);
  const unread = join(box.state, 'unread', job.id);
  expect(existsSync(unread)).toBe(true);
  const screen = await report();
  expect(existsSync(unread)).toBe(false);
  for (const fact of [
    'Done, unchecked: Finish the TOML parser',
    'Worked 4h in 2 runs, waited 3h 25m, hit 2 limits',
    '6, changing 12 files',
    'Nothing is uncommitted as of now.',
    'List-price equivalent',
    'claude-opus-5-6: $',
    'git push origin main',
    'Done: tables and arrays of tables.',
    'The parser now reads strings',
  ]) {
    expect(screen).toContain(fact);
  }
  const { spend, spans, work } = await json();
  expect(spend.tokens).toBe(truth.tokens);
  expect(spans.map(({ kind }) => kind)).toEqual(['wait', 'run', 'wait', 'run']);
  expect(spans.at(-1).to).toBe(new Date(job.run.endedAt).toISOString());
  expect(work.commits.map(({ sha }) => sha)).toEqual(box.git('rev-list', '--reverse', 'HEAD~6..').split('\n'));
});

test('a huge night of hostile text fits one screen, and none of it acts on the terminal', async (context) => {
  const long = `${HOSTILE} ${'漢字 wide '.repeat(80)}`;
  const commits = Array.from({ length: 520 }, (_, n) => ({
    subject: long,
    files: { [`${'漢'.repeat(60)}${n}`]: 'x' },
  }));
  const { box, job, report, rewrite } = await morning(context, { commits });
  for (let n = 0; n < 100; n++) {
    recordEvent(job.id, { type: 'refusal', tool: 'Bash', input: long, reason: long }, job.run.startedAt + n);
    recordEvent(job.id, { type: 'warning', text: long }, job.run.startedAt + n);
    box.write(`\x1b[2J${n}`, '');
  }
  box.write('.claude/overtime-log.md', `${long}\n`.repeat(2000));
  box.git('commit', '-q', '--allow-empty', '-m', 'Later');
  const run = { ...job.run, lastMessage: long };
  rewrite({ task: { ...job.task, summary: long }, run }, { state: 'blocked', reason: long });

  const screen = await report();
  expect(screen).not.toMatch(/[^\P{Cc}\n]|\u202e/u);
  expect(screen).toContain('520, changing 520 files');
  const term = new xterm.Terminal({ cols: 80, rows: 40, allowProposedApi: true });
  await new Promise((done) => term.write(screen.replaceAll('\n', '\r\n'), done));
  expect(term.buffer.active.length).toBe(40);
  expect(term.buffer.active.cursorY + 1).toBe(screen.split('\n').length);
});

test("the user's later commits are not the night's, even if the run was killed", async (context) => {
  const { box, job, json, rewrite } = await morning(context);
  box.git('commit', '-q', '--allow-empty', '-m', 'Mine');
  expect((await json()).work).toMatchObject({ count: 6, since: 'built on' });
  const unrecorded = { tree: { ...job.tree, head: job.run.base, at: 1 }, run: { ...job.run, endedAt: undefined } };
  rewrite(unrecorded, { state: 'cancelled', reason: 'You cancelled it.' });
  expect((await json()).work).toMatchObject({ count: 6, head: job.tree.head });
});

test('a live job is shown so far, stays unread, and offers nothing that would disturb it', async (context) => {
  const { box, job, report, json, rewrite, jobFile } = await morning(context);
  box.git('commit', '-q', '--allow-empty', '-m', 'Just now');
  rewrite({ run: { ...job.run, endedAt: undefined } });
  const { work, commands } = await json();
  expect(work.count).toBe(7);
  expect(commands.map(({ name }) => name)).toEqual(['follow', 'review', 'cancel']);

  rmSync(jobFile('events.jsonl'));
  rewrite({ run: undefined, dueAt: Date.now() + 3 * HOUR, phase: { state: 'waiting' } });
  expect(await report()).toMatch(/^Waiting: .*\nJob \w+, due \d\d:\d\d \(in \dh.*\n\nRun it now:/);
  expect(existsSync(join(box.state, 'unread', job.id))).toBe(true);
});

test('what is missing is named, and the rest is still reported', async (context) => {
  const { box, job, report, rewrite, jobFile } = await morning(context);
  const shows = async (pattern) => {
    expect(existsSync(await report('--html'))).toBe(true);
    const screen = await report();
    expect(screen).toMatch(pattern);
    expect(screen).not.toMatch(/undefined|NaN|null/);
    return screen;
  };
  const done = { state: 'done', reason: 'Finished.' };
  rewrite({ run: undefined }, { state: 'missed', reason: 'The machine slept.' });
  await shows(/^Missed.*The machine slept.*overtime-ctl start /s);
  rewrite({ run: { ...job.run, base: 'f'.repeat(40) } }, done);
  await shows(/Cannot read the commits.*Spend/s);
  rewrite({}, done);
  rmSync(job.session.transcript);
  expect(await shows(/transcript is gone.*Commits/s)).not.toContain('--resume');
  rmSync(box.project, { recursive: true });
  expect(await shows(/folder no longer exists.*Timeline/s)).not.toContain('cd ');
  writeFileSync(jobFile('job.json'), '{');
  await shows(/^Done.*record cannot be read.*Timeline/s);
});

test("the agent's log is this run's, limited in size, and never read through a link", async (context) => {
  const { box, json } = await morning(context);
  const log = box.write('.claude/overtime-log.md', `${'An old line\n'.repeat(50_000)}The last line\n`);
  const { text, ...rest } = (await json()).log;
  expect(rest).toEqual({ cut: true, changedSince: true });
  expect(text).toMatch(/^An old line\n.{30000,33000}The last line$/s);
  utimesSync(log, 1, 1);
  expect((await json()).log).toBeUndefined();

  rmSync(log);
  const outside = box.write(join(box.dir, 'outside/overtime-log.md'), 'Private');
  symlinkSync(outside, log);
  expect((await json()).log).toBeUndefined();
  renameSync(join(box.project, '.claude'), join(box.dir, 'moved'));
  symlinkSync(join(box.dir, 'outside'), join(box.project, '.claude'));
  expect((await json()).log).toBeUndefined();
});

test('wrapping keeps within its rows and columns, and loses nothing without saying so', () => {
  const words = fc.array(fc.stringMatching(/^[a-z]{1,30}$/), { maxLength: 40 });
  fc.assert(
    fc.property(words, fc.integer({ min: 2, max: 40 }), fc.integer({ min: 1, max: 6 }), (all, width, rows) => {
      const lines = wrap(all.join(' '), width, rows);
      expect(lines.length).toBeLessThanOrEqual(rows);
      expect(lines.filter((line) => line.length > width)).toEqual([]);
      const kept = lines.join('').replaceAll(' ', '');
      expect(kept).toBe(kept.endsWith('…') ? `${all.join('').slice(0, kept.length - 1)}…` : all.join(''));
    }),
  );
});
