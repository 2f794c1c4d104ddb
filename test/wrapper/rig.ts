import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { waitFor } from '../../src/system/wait.ts';
import { inSeconds } from '../support/mock-api.ts';
import { processesWith } from '../support/night.ts';
import { CLI } from '../support/sandbox.ts';
import { terminal } from '../support/terminal.ts';

/** A terminal with a wrapper somewhere in it. Claude Code outlives a killed one by a moment, and writes as it goes. */
export function inTerminal(box, ...command) {
  box.defer(() => waitFor(async () => (await processesWith(box, join(box.bin, 'claude'))).length === 0, 20_000, 100));
  return terminal(box, ...command);
}

export const wrapped = (box, args = [], more = {}) => inTerminal(box, process.execPath, [CLI, 'wrap', ...args], more);

/** A shell script as `claude`. */
export const script = (box, body, path = join(box.bin, 'claude')) => box.write(path, `#!/bin/sh\n${body}\n`, 0o755);

/** Has the mock refuse from the next request on, for so many seconds. `at` is then the reset, in ms. */
export function limitFor(api, seconds, kind = 'five_hour') {
  const limit = {};
  api.answer = () => {
    limit.at ??= inSeconds(seconds) * 1000;
    return Date.now() < limit.at ? { kind, resetsAt: limit.at / 1000 } : { text: 'Back at work.' };
  };
  return limit;
}

/** The real terminal UI inside the wrapper, with one prompt sent. */
export async function prompted(box, flags = ['--resume-buffer', '1'], more = {}) {
  const term = wrapped(box, [...flags, '--permission-mode', 'acceptEdits'], more);
  await term.see('❯');
  await term.submit('Build the parser');
  return term;
}

/** Whether a wrapper has told jobs that it will resume a session. */
export function claimed(box) {
  const sessions = join(box.state, 'sessions');
  return existsSync(sessions) && readdirSync(sessions).some((id) => existsSync(join(sessions, id, 'wrapper.json')));
}
