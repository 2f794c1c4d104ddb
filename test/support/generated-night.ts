import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkpoint } from '../../src/checkpoint/checkpoint.ts';
import { launchIn } from '../../src/claude/command-line/launch.ts';
import { usageFiles } from '../../src/claude/transcript/usage-files.ts';
import { recordEvent } from '../../src/jobs/events.ts';
import { writeNote } from '../../src/jobs/session-notes.ts';
import { saveJob } from '../../src/jobs/store.ts';
import { markUnread } from '../../src/jobs/unread.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { surveySettings } from '../../src/settings/load.ts';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { HOUR, MINUTE } from '../../src/system/clock.ts';
import { recordMove } from '../../src/undo/record.ts';
import { aJob, aRun } from './job.ts';
import { generateSession } from './transcripts.mjs';

const PARTS = ['lexer', 'strings', 'numbers', 'tables', 'arrays', 'dates', 'errors'];
const SAID =
  'The parser now reads strings, numbers, dates, arrays and tables, and errors name the line and column.\n\nDotted keys inside inline tables are still rejected; the log says why.';

/**
 * Records a finished night of two runs with a limit between them, through the product's own writers, in the home that
 * `process.env` names. `commits` is a number, or a list of `{ subject, files }`.
 */
export async function generateNight({ project, commits = 6, bytes = 100_000, seed = 1, end = Date.now() - HOUR }) {
  const id = 'k7m2qx';
  const runs = [
    { from: end - 340 * MINUTE, to: end - 190 * MINUTE },
    { from: end - 90 * MINUTE, to: end },
  ];
  /** The moment at which this share of the four hours of work was done. */
  const moment = (share) => Math.round(runs[0].from + share * 240 * MINUTE + (share > 150 / 240 ? 100 * MINUTE : 0));
  const git = (args, input) => execFileSync('git', args, { cwd: project, input, encoding: 'utf8' }).trim();
  const write = (path, text) => {
    mkdirSync(dirname(join(project, path)), { recursive: true });
    writeFileSync(join(project, path), text);
  };

  write('PLAN.md', 'One module for each kind of value.\n');
  git(['-c', 'init.defaultBranch=main', 'init', '-q']);
  git(['config', 'user.name', 'Test']);
  git(['config', 'user.email', 'test@example.com']);
  const { name: snapshot } = await takeSnapshot(project, 'before an unattended run');
  const { sha: base } = await checkpoint(project, 'Checkpoint before an unattended run');
  const list = Array.isArray(commits) ? commits : Array.from({ length: commits }, (_, index) => commitAt(index, seed));
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const stream = list.map(({ subject, files }, index) => {
    const seconds = Math.floor(moment((index + 0.6 + 0.3 * Math.sin(index * 2.4)) / list.length) / 1000);
    const changes = Object.entries(files).map(([path, text]) => `M 100644 inline ${path}\n${data(text)}`);
    return `commit refs/heads/main\ncommitter Test <test@example.com> ${seconds} +0000\n${data(subject)}${index ? '' : `from ${base}\n`}${changes.join('')}`;
  });
  git(['fast-import', '--quiet'], stream.join(''));
  git(['reset', '-q', '--hard']);
  write(
    '.claude/overtime-log.md',
    '## Strings\nDone: basic and literal strings.\nChecks: the tests pass.\n\n## Tables\nDone: tables and arrays of tables.\nDecisions: dotted keys in inline tables need a change to the public types, so they wait.\nNext: nothing.\n',
  );
  utimesSync(join(project, '.claude/overtime-log.md'), end / 1000, end / 1000);

  const configDir = join(process.env.HOME, '.claude');
  const { truth, id: sessionId, transcript } = generateSession(configDir, { bytes, seed, cwd: project, end });
  spread(transcript, end, moment);

  const session = { id: sessionId, transcript };
  const createdAt = runs[0].from - 105 * MINUTE;
  const job = {
    ...{ version: 1, id, origin: 'asked', scheduler: 'portable', createdAt, dueAt: runs[1].from, namedWhen: false },
    ...{ session, project, phase: { state: 'running', seenAt: end } },
    tree: { top: project, git: true, branch: 'main', head: git(['rev-parse', 'HEAD']), at: end },
    task: { summary: 'Finish the TOML parser and its tests', text: 'Finish the TOML parser.', given: true },
    setup: {
      ...{ claude: '/usr/bin/claude', configDir, billing: 'subscription', permissionMode: 'default' },
      ...{ addedDirs: [], launch: launchIn([], project), droppedEnv: [] },
    },
    terms: { ...surveySettings().settings, budgets: [{ unit: 'usd', value: 40 }] },
    run: {
      ...{ session, startedAt: runs[0].from, endedAt: end, base, snapshot, leftOut: [], attempts: 2 },
      spentBefore: { usd: 0, tokens: 0 },
      setbacks: { limit: 1, outage: 0, interruption: 0, idle: 0, dud: 0 },
      lastMessage: SAID,
    },
  };
  saveJob(job);
  runs.forEach(({ from, to }, index) => {
    const struck = index ? runs[0].to : createdAt;
    recordEvent(id, { type: 'limit', kind: 'session', resetsAt: from - MINUTE }, struck);
    if (index) recordEvent(id, { type: 'run-end', why: 'it hit the 5-hour limit' }, struck);
    recordEvent(id, { type: 'wait', until: from, why: 'the 5-hour limit is in force' }, struck);
    if (!index) recordEvent(id, { type: 'snapshot', name: snapshot }, from);
    if (!index) recordEvent(id, { type: 'checkpoint', sha: base, leftOut: [] }, from);
    recordEvent(id, { type: 'run', attempt: index + 1, sessionId }, from);
    for (let at = from; at <= to; at += 5 * MINUTE) {
      const used = (at - from) / (150 * MINUTE);
      const fiveHour = 100 * used + 4 * Math.sin(used * 3 * Math.PI);
      recordEvent(id, { type: 'windows', fiveHour, sevenDay: 31 + 9 * (index + used) }, at);
    }
  });
  const reason = 'git push sends work to a remote, which an unattended run never does.';
  recordEvent(id, { type: 'refusal', tool: 'Bash', input: 'git push origin main', reason }, moment(0.9));
  recordEvent(id, { type: 'run-end', why: SAID.split('\n')[0] }, end);
  writeVerdict(id, { state: 'done', at: end, reason: SAID.split('\n')[0] });
  markUnread(id, project);
  return { job, truth };
}

/**
 * Records a night of tasks that ran one after another, each in a work tree and on a branch of its own. A task is
 * `{ task, project, minutes, commits, leaves, state, reason, run, … }`; `leaves` are files that it does not commit.
 */
export async function generateQueue(tasks, { bytes = 50_000, end = Date.now() - HOUR } = {}) {
  const configDir = join(process.env.HOME, '.claude');
  const createdAt = end - tasks.reduce((sum, { minutes = 30, pause = 0 }) => sum + minutes + pause, 20) * MINUTE;
  let from = createdAt + 20 * MINUTE;
  const jobs = [];
  for (const [index, given] of tasks.entries()) {
    const { task, project: checkout, minutes = 30, pause = 0, commits = 3, leaves = {}, state = 'done' } = given;
    const id = `t${String(index).padStart(2, '0')}qx7`;
    const name = `overtime/${task.toLowerCase().match(/\w+/g).slice(0, 3).join('-')}`;
    const top = join(checkout, `.claude/worktrees/overtime-${id}`);
    const to = from + (minutes + pause) * MINUTE;
    const git = (cwd, args, env) =>
      execFileSync('git', args, { cwd, env: { ...process.env, ...env }, encoding: 'utf8' }).trim();
    const write = (files) => {
      for (const [path, text] of Object.entries(files)) {
        mkdirSync(dirname(join(top, path)), { recursive: true });
        writeFileSync(join(top, path), text);
      }
    };
    git(checkout, ['worktree', 'add', '-q', '-b', name, top]);
    const base = git(top, ['rev-parse', 'HEAD']);
    const { id: sessionId, transcript } = generateSession(configDir, { bytes, seed: index + 1, cwd: top, end });
    const moment = (share) => Math.round(from + share * minutes * MINUTE + (share > 0.5 ? pause * MINUTE : 0));
    spread(transcript, end, moment);
    const session = { id: sessionId, transcript };
    const job = aJob({
      ...{ id, createdAt: createdAt + index, dueAt: from, session, project: top },
      tree: { top, git: true, branch: name, head: base, at: to },
      branch: { name, from: 'main', base, worktree: { path: top, checkout } },
      task: { summary: task, text: given.text ?? task, given: true },
      ...{ setup: { configDir, heldEnv: [] }, terms: { verify: given.run?.verification && 'npm test' } },
      run: aRun({ session, startedAt: from, endedAt: to, base, lastMessage: SAID, ...given.run }),
    });
    saveJob(job);
    writeNote(sessionId, 'job', { id });
    await recordMove(job, 'attempt', process.env, async () => {
      for (let made = 0; made < commits; made++) {
        const { subject, files } = commitAt(made + index, index);
        write(files);
        git(top, ['add', '.']);
        git(top, ['commit', '-qm', subject], { GIT_COMMITTER_DATE: new Date(moment((made + 0.9) / commits)).toJSON() });
      }
      write(leaves);
    });
    recordEvent(id, { type: 'run', attempt: 1, sessionId }, from);
    if (pause) {
      const [struck, why] = [moment(0.5), 'it hit the 5-hour limit'];
      const until = struck + pause * MINUTE;
      recordEvent(id, { type: 'run-end', why }, struck);
      recordEvent(id, { type: 'limit', kind: 'session', resetsAt: until }, struck);
      recordEvent(id, { type: 'wait', until, why }, struck);
      recordEvent(id, { type: 'run', attempt: 2, sessionId }, until);
    }
    const reason = given.reason ?? given.run?.question ?? 'Finished.';
    recordEvent(id, { type: 'run-end', why: reason }, to);
    writeVerdict(id, { state, at: to, reason });
    markUnread(id, checkout);
    jobs.push(job);
    from = to;
  }
  return jobs;
}

/** Moves the four hours of a generated session that end at `end` to the moments of a job's work. */
function spread(transcript, end, moment) {
  const moved = (_, time) => `"timestamp":"${new Date(moment(1 - (end - Date.parse(time)) / (4 * HOUR))).toJSON()}"`;
  for (const path of usageFiles(transcript).values()) {
    writeFileSync(path, readFileSync(path, 'latin1').replace(/"timestamp":"([^"]+)"/g, moved), 'latin1');
  }
}

function commitAt(index, seed) {
  const part = PARTS[index % PARTS.length];
  const lines = (length, line) => Array.from({ length }, (_, row) => line(row, row % 5 ? 0 : index)).join('');
  const size = 20 + ((index * 37 + seed * 11) % 90);
  return {
    subject: `${index < PARTS.length ? 'Parse' : 'Cover more cases of'} ${part}`,
    files: {
      [`src/${part}.ts`]: lines(
        size,
        (row, turn) => `export const rule${row} = sequence(token(${row}), repeat(${turn}));\n`,
      ),
      [`test/${part}.test.ts`]: lines(
        size >> 1,
        (row, turn) => `test('case ${row}', () => accepts(rule${row}, ${turn}));\n`,
      ),
    },
  };
}
