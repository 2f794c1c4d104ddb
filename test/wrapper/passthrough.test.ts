import { randomBytes } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { identify } from '../../src/system/processes.ts';
import { openPty } from '../../src/wrapper/terminal/pty.ts';
import { CLI, ROOT, sandbox } from '../support/sandbox.ts';
import { terminal } from '../support/terminal.ts';
import { script, wrapped } from './rig.ts';

const WRAP = `node ${CLI} wrap`;

test("passes arguments, Claude Code's own flags, the environment and the exit code", async (context) => {
  const box = sandbox(context);
  script(box, 'printf "<%s>" "$@" "$TMUX"; test -t 0 && echo tty; exit 7');
  const args = ['--resume', 'a b', '', '--resume-text', 'mine'];
  const term = wrapped(box, ['--resume-text=go', '--resume-dry-run', ...args], { env: { TMUX: 'kept' } });
  expect(await term.exited).toMatchObject({ exitCode: 7 });
  await term.see('<--resume><a b><><--resume-text><mine><kept>tty');
  expect(await box.cli(['wrap', '--help'])).toMatchObject({ stdout: '<--help><>', exitCode: 7 });
  expect((await box.cli(['wrap', '--help-resume'])).stdout).toContain('--resume-buffer');
});

test('passes every byte both ways, through a long paste that is echoed right up to the exit', async (context) => {
  const box = sandbox(context);
  const paste = randomBytes(300_000);
  script(box, `stty raw -echo; printf ready; head -c ${paste.length}`);
  const chunks = [];
  const outer = openPty({ file: 'node', env: box.env }, [CLI, 'wrap'], { cols: 80, rows: 24 }, (chunk) =>
    chunks.push(chunk),
  );
  box.defer(() => outer.signalGroup('SIGKILL'));
  await expect.poll(() => `${Buffer.concat(chunks)}`).toBe('ready');
  outer.write(paste);
  await outer.ended;
  expect(
    Buffer.concat(chunks)
      .subarray(5, 5 + paste.length)
      .equals(paste),
  ).toBe(true);
});

test('passes a resize', async (context) => {
  const box = sandbox(context);
  script(box, "trap 'stty size; exit' WINCH; stty size; while :; do sleep 0.1; done");
  const term = wrapped(box);
  await term.see('60 160');
  term.child.resize(91, 33);
  await term.see('33 91');
});

test('passes a signal on, and dies of it as the program did', async (context) => {
  const box = sandbox(context);
  script(box, 'echo ready; exec sleep 60');
  const term = wrapped(box);
  await term.see('ready');
  expect(await term.close('SIGTERM')).toMatchObject({ signal: 15 });
});

test('leaves no program behind when it is killed', async (context) => {
  const box = sandbox(context);
  script(box, 'echo "pid $$."; exec sleep 60');
  const term = wrapped(box);
  await term.see(/pid \d+\./);
  await term.close('SIGKILL');
  await expect.poll(() => identify(Number(/pid (\d+)/.exec(term.screen())[1]))).toBeUndefined();
});

test('restores the terminal after a program that was killed in full-screen mode', async (context) => {
  const box = sandbox(context);
  script(box, "printf '\\033[?1049h\\033[?2004hfull screen'; kill -9 $$");
  const shell = `echo shell; was=$(stty -g); ${WRAP}; echo "status $?"; [ "$was" = "$(stty -g)" ] && echo restored`;
  const term = terminal(box, 'sh', ['-c', shell]);
  await term.see(/^shell\n.*status 137\nrestored$/s);
});

test.for([
  ['that shows it', 'exec overtime-ctl wrap "$@"'],
  ['that hides it', `verb=wrap; node ${CLI} $verb "$@"`],
])('finds the real claude behind a script %s', async ([, body], context) => {
  const box = sandbox(context);
  script(box, `exec node ${CLI} "$@"`, join(box.bin, 'overtime-ctl'));
  script(box, body);
  const alone = await box.run('claude', ['-p', 'hi']);
  expect(alone).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/^Cannot find `claude` on PATH[^\n]*$/) });

  script(box, 'echo "real $*"', join(box.dir, 'later/claude'));
  const env = { PATH: `${box.env.PATH}:${box.dir}/later` };
  expect((await box.run('claude', ['-p', 'hi'], { env })).stdout).toBe('real -p hi');
  const named = await box.run('claude', ['-p'], { env: { CLAUDE_RESUME_BIN: join(box.bin, 'claude') } });
  expect(named.stderr).toContain('runs overtime-ctl wrap again');
});

test("does not wait on behalf of a job's run", async (context) => {
  const box = sandbox(context);
  const result = JSON.stringify({ type: 'result', is_error: true, session_id: 'a', result: 'Usage limit reached' });
  script(box, `echo '${result}'; exit 1`);
  const run = await box.cli(['wrap', '-p'], { env: { OVERTIME_JOB: 'abc' } });
  expect(run).toMatchObject({ stdout: result, stderr: '', exitCode: 1 });
});

test.for([
  [['--resume-buffer', 'soon'], {}, /^--resume-buffer: Cannot read "soon"/],
  [['--resume-text', ' '], {}, /^--resume-text: /],
  [['--resume-text'], {}, /argument missing/],
  [[], { CLAUDE_RESUME_BUFFER: '-3' }, /CLAUDE_RESUME_BUFFER/],
])('refuses %j %j in one line', async ([flags, env, message], context) => {
  const { exitCode, stdout, stderr } = await sandbox(context).cli(['wrap', ...flags], { env });
  expect([exitCode, stdout, stderr.split('\n')]).toEqual([2, '', [expect.stringMatching(message)]]);
});

test('waits out a short "try again" on a plain screen, once for each time it is said', async (context) => {
  const box = sandbox(context);
  const refusal = 'echo "Rate limit exceeded. Please try again in 1s"; read -r line; echo "got $line"';
  script(box, `${refusal}; ${refusal}; echo over; read -r line; echo "got $line"`);
  const term = wrapped(box, [], { env: { CLAUDE_RESUME_BUFFER: '0', CLAUDE_RESUME_TEXT: 'go on' } });
  await term.see(/^over$/m);
  await sleep(2500);
  expect(term.screen().match(/got go on/g)).toHaveLength(2);
});

test('the self-test passes with no claude installed', async (context) => {
  const { stdout, exitCode } = await sandbox(context).cli(['wrap', '--self-test']);
  expect([exitCode, stdout.match(/^ok /gm)?.length]).toEqual([0, 3]);
});

test('still starts claude where the pseudo-terminal library cannot be loaded, and says so', async (context) => {
  const box = sandbox(context);
  script(box, 'test -t 0 && echo "real $*"; exit 7');
  cpSync(join(ROOT, 'dist'), join(box.dir, 'package/dist'), { recursive: true });
  const term = terminal(box, 'node', [join(box.dir, 'package/dist/cli.cjs'), 'wrap', 'hi']);
  expect(await term.exited).toMatchObject({ exitCode: 7 });
  await term.see(/^overtime: the wrapper will not resume this session.*node-pty.*\nreal hi$/s);
});

test('waits for a print run and gives its exit code, though the reader leaves early', async (context) => {
  const box = sandbox(context);
  script(box, `trap '' PIPE; echo one; until [ -e left ]; do sleep 0.1; done; seq 50000; exit 7`);
  const run = `${WRAP} -p --output-format stream-json; echo "status $?" >&2`;
  const result = await box.run('sh', ['-c', `(${run}) | (head -n 1; exec <&-; touch left)`]);
  expect(result).toMatchObject({ stdout: 'one', stderr: 'status 7' });
});
