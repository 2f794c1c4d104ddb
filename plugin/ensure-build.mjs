// Answers a hook while there is no build, and starts one. With `refresh`, starts one if the source has changed.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BIN, DATA, digestOf, FAILURE_LOG, PACKAGE, STAMP, workFolders } from './places.mjs';

const COMMAND_PATIENCE = 45_000;
const BUILDING = 'overtime is building itself with npm, which takes some seconds.';
const FAILED = `overtime is off, because its build failed. It needs npm and the npm registry; see ${FAILURE_LOG}. /overtime status tries again.`;
const SHELL = `For overtime-ctl in your shell, add ${BIN} to PATH. \`overtime-ctl install\` then adds the status line.`;

mkdirSync(DATA, { recursive: true });
const hook = process.argv[2];
if (hook === 'refresh') {
  if (readFileSync(join(PACKAGE, STAMP), 'utf8') !== digestOf()) startBuild();
} else if (hook === 'user-prompt-expansion') {
  await answerCommand(readFileSync(0, 'utf8'));
} else if (hook === 'user-prompt-submit' && existsSync(FAILURE_LOG)) {
  reply({ systemMessage: FAILED });
} else if (hook === 'session-start' || workFolders().length === 0) {
  startBuild();
  reply({ systemMessage: `${BUILDING}\n${SHELL}` });
}

/** Builds anew rather than trust a build under way, which may have been killed. */
async function answerCommand(input) {
  if (!JSON.parse(input).command_name?.startsWith('overtime:')) return;
  const patience = new AbortController();
  await Promise.race([once(startBuild(), 'exit'), sleep(COMMAND_PATIENCE, undefined, patience)]);
  patience.abort();
  if (existsSync(join(PACKAGE, STAMP))) {
    spawnSync(process.execPath, [join(PACKAGE, `dist/hook-${hook}.cjs`)], { input, stdio: ['pipe', 1, 2] });
  } else {
    const why = existsSync(FAILURE_LOG) ? FAILED : `${BUILDING} Try again in a minute.`;
    reply({ continue: false, stopReason: `Nothing was done. ${why}` });
  }
}

function startBuild() {
  const child = spawn(process.execPath, [join(import.meta.dirname, 'build.mjs')], { detached: true, stdio: 'ignore' });
  child.unref();
  return child;
}

function reply(output) {
  console.log(JSON.stringify(output));
}
