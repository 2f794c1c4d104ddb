import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkpoint } from '../../src/checkpoint/checkpoint.ts';
import { launchIn } from '../../src/claude/command-line/launch.ts';
import { usageFiles } from '../../src/claude/transcript/usage-files.ts';
import { recordEvent } from '../../src/jobs/events.ts';
import { saveJob } from '../../src/jobs/store.ts';
import { markUnread } from '../../src/jobs/unread.ts';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { surveySettings } from '../../src/settings/load.ts';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { HOUR, MINUTE } from '../../src/system/clock.ts';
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
  for (const path of usageFiles(transcript).values()) {
    const spread = (_, time) =>
      `"timestamp":"${new Date(moment(1 - (end - Date.parse(time)) / (4 * HOUR))).toISOString()}"`;
    writeFileSync(path, readFileSync(path, 'latin1').replace(/"timestamp":"([^"]+)"/g, spread), 'latin1');
  }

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
