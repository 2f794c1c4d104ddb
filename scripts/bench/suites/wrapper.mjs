// What `overtime-ctl wrap` adds to a terminal, beside no wrapper and util-linux's `script`. Linux only.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pty from '@lydell/node-pty';

const MB = 2 ** 20;
const KEYS = 1000;
const ROUNDS = 3;
const LINE = '\x1b[38;5;174m●\x1b[39m The parser reads\x1b[1Ceach line once, and the tests for its rate limits pass.';

export async function measure({ cli, machine, quick }) {
  const { env } = (await machine()).box;
  const dir = mkdtempSync(join(tmpdir(), 'overtime-bench-'));
  const program = join(dir, 'claude');
  const ways = {
    bare: [program],
    script: ['script', '--quiet', '--command', program, '/dev/null'],
    wrap: [process.execPath, cli, 'wrap'],
  };
  const start = (way, body) => {
    writeFileSync(program, `#!/bin/sh\nstty raw -echo; printf '>'; ${body}\n`, { mode: 0o755 });
    const [file, ...args] = ways[way];
    return opened(pty.spawn(file, args, { cwd: dir, env: { ...env, CLAUDE_RESUME_BIN: program }, encoding: null }));
  };
  const flood = (way, bytes) => start(way, `head -c 1 >/dev/null; yes '${LINE}' | head -c ${bytes}; exec cat`);

  try {
    const echo = { bare: [], script: [], wrap: [] };
    const speed = { script: [], wrap: [] };
    // In turns, so that a busy spell of the machine falls on all alike.
    for (let round = 0; round < (quick ? 1 : ROUNDS); round++) {
      for (const way in echo) echo[way].push(...(await echoTimes(await start(way, 'exec cat'))));
      for (const way in speed) speed[way].push(await throughput(await flood(way, 100 * MB), 100 * MB));
    }
    const added = (way) => median(echo[way]) - median(echo.bare);
    const [early, late] = await peakMemory(await flood('wrap', 1024 * MB), [256 * MB, 768 * MB]);
    const rows = [
      ['wrap: added per keystroke', added('wrap'), 'ms', '< 1'],
      ['script: added per keystroke', added('script'), 'ms'],
      ['wrap: throughput', median(speed.wrap), 'MB/s'],
      ['script: throughput', median(speed.script), 'MB/s'],
      ["wrap: share of script's throughput", (100 * median(speed.wrap)) / median(speed.script), '%', '≥ 50'],
      ['wrap: peak memory after 256 MB', early, 'MB'],
      ['wrap: peak memory after 1 GB', late, 'MB', '< 128'],
    ];
    return { title: 'Wrapper', cells: rows.map(([name, value, unit, limit]) => ({ name, value, unit, limit })) };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}

/** Resolves once the program is ready. `receive` waits for so many more bytes. */
async function opened(child) {
  let owed = 0;
  let waiter;
  child.onData(({ length }) => {
    owed -= length;
    if (owed <= 0) waiter?.resolve();
  });
  const exited = new Promise((resolve) => child.onExit(resolve));
  exited.then(() => waiter?.reject(new Error('The program under test ended early.')));
  const receive = (bytes) =>
    new Promise((resolve, reject) => {
      owed += bytes;
      waiter = { resolve, reject };
    });
  await receive(1);
  const close = () => {
    child.kill('SIGKILL');
    return exited;
  };
  return { pid: child.pid, press: () => child.write('a'), receive, close };
}

async function echoTimes({ press, receive, close }) {
  const times = [];
  while (times.length < KEYS) {
    const began = performance.now();
    press();
    await receive(1);
    times.push(performance.now() - began);
  }
  await close();
  return times;
}

async function throughput({ press, receive, close }, bytes) {
  const began = performance.now();
  press();
  await receive(bytes);
  const seconds = (performance.now() - began) / 1000;
  await close();
  return bytes / MB / seconds;
}

async function peakMemory({ pid, press, receive, close }, stretches) {
  const peaks = [];
  press();
  for (const bytes of stretches) {
    await receive(bytes);
    peaks.push(Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024);
  }
  await close();
  return peaks;
}

function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}
