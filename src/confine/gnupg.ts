import { cpSync, existsSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { listDir, makePrivateDir } from '../system/files.ts';

/** What gpg updates as it signs and verifies. None of it is secret. */
const COPIED = /^(pubring\.(kbx|gpg)|public-keys\.d|trustdb\.gpg|tofu\.db)$/;
const PASSING = /(^|\/)(S\.[\w.-]+|\.#[^/]*|random_seed|[^/]*\.lock)$/;

/**
 * Signing takes locks beside the private keys, and a folder cannot be granted without all that it holds. So commands
 * get `own` as their GnuPG home, which only links to the keys in `real`. Returns the folder of its sockets.
 */
export async function mirrorGnupg(real: string, own: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  // Once for a job, because a command of an earlier attempt may have left daemons at work in it.
  if (!existsSync(own)) {
    makePrivateDir(own);
    for (const name of listDir(real).filter((entry) => !PASSING.test(entry))) {
      const [from, to] = [join(real, name), join(own, name)];
      if (!COPIED.test(name)) symlinkSync(from, to);
      else cpSync(from, to, { recursive: true, dereference: true, filter: (path) => !PASSING.test(path) });
    }
  }
  const [theirs, ours] = await Promise.all([real, own].map((home) => agentSocket(home, env)));
  if (!theirs || !ours) return undefined;
  // The user's own agent is the one that remembers a passphrase, or holds a smart card.
  if (existsSync(theirs)) {
    rmSync(ours, { force: true });
    symlinkSync(theirs, ours);
  }
  return dirname(ours);
}

async function agentSocket(home: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const options = { env: { ...env, GNUPGHOME: home }, extendEnv: false, reject: false };
  return (await execa('gpgconf', ['--list-dirs', 'agent-socket'], options)).stdout;
}
