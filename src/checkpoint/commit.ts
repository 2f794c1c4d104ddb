import { closeSync, openSync, readFileSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { execa } from 'execa';
import type { Repository } from '../git/git.ts';
import { awakeTimeout } from '../system/awake-clock.ts';
import { formatSpan, SECOND } from '../system/clock.ts';
import { signal } from '../system/processes.ts';
import { waitFor } from '../system/wait.ts';

/** Runs `git commit` with the user's hooks and signing, and nobody to answer a prompt. Returns what went wrong. */
export async function commitUnattended(
  repo: Repository,
  message: string,
  logFile: string,
  timeLimit: number,
): Promise<string | undefined> {
  // A file, because a daemon started by a hook would hold a pipe open for ever.
  const log = openSync(logFile, 'w', 0o600);
  const child = execa('git', ['commit', '--quiet', '--message', message], {
    cwd: repo.top,
    // With GPG_TTY, a passphrase prompt would take over the terminal that the user left open.
    env: { ...repo.env, GPG_TTY: undefined, GIT_TERMINAL_PROMPT: '0' },
    extendEnv: false,
    // execa takes any descriptor, though its types stop at 9.
    stdio: ['ignore', log as 9, log as 9],
    // No terminal to prompt on, and a process group that takes the hooks with it.
    detached: true,
    cancelSignal: awakeTimeout(timeLimit),
    reject: false,
  });
  const result = await child.finally(() => closeSync(log));
  if (!result.failed) return undefined;
  if (result.isCanceled && child.pid) await endGroup(child.pid);
  const output = stripVTControlCharacters(readFileSync(logFile, 'utf8')).trim().slice(-1500);
  const what = result.isCanceled
    ? `git commit did not finish in ${formatSpan(timeLimit)}; a hook or the signing key may be waiting for input`
    : 'git commit failed';
  return output ? `${what}: ${output}` : `${what}.`;
}

async function endGroup(leader: number): Promise<void> {
  signal(-leader, 'SIGTERM');
  await waitFor(() => !signal(-leader, 0), 3 * SECOND);
  signal(-leader, 'SIGKILL');
}
