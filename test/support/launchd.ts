import { existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import which from 'which';
import { shellQuote } from '../../src/system/text.ts';
import { need } from './needs.ts';

const DOMAIN = `gui/${process.getuid()}`;

/** Puts a strict `launchctl` on the sandbox's PATH. `crash()` then `up()` is a power cut and a login. */
export async function launchdStandIn(context, box) {
  const python = which.sync('python3', { path: `/usr/bin:${process.env.PATH}`, nothrow: true });
  need(context, python, 'python3');
  const state = join(box.dir, 'launchd');
  box.write(join(state, 'home'), box.home);
  const command = [python, '-IS', join(import.meta.dirname, 'launchd.py'), state].map(shellQuote).join(' ');
  box.write(join(box.bin, 'launchctl'), `#!/bin/sh\nexec ${command} "$@"\n`, 0o755);

  const launchctl = (...args) => box.run('launchctl', args, { cwd: '/' });
  let minute = new Date().getMinutes();
  const nextMinute = () => launchctl('_minute', String(minute));
  const calendar = setInterval(() => {
    if (minute === new Date().getMinutes()) return;
    minute = new Date().getMinutes();
    nextMinute();
  }, 200);

  const manager = {
    ...agents(box, launchctl, () => namesIn(state, '.json').map((name) => basename(name, '.json'))),
    /** Fires the calendar without waiting for the clock. */
    nextMinute,
    crash: () => launchctl('_power-cut'),
    /** `logged-out` (no GUI session) or `switched-off` (under Login Items). */
    become: (condition) => box.write(join(state, condition), ''),
  };
  box.defer(async () => {
    clearInterval(calendar);
    await manager.crash();
  });
  return manager;
}

/** The Mac's own launchd, behind the same calls. It touches only agents whose job lies in the sandbox. */
export async function realLaunchd(context, box) {
  const launchctl = (...args) => box.run('/bin/launchctl', args, { cwd: '/' });
  need(context, !(await launchctl('print', DOMAIN)).failed, 'a login at the screen');
  const labels = async () => {
    const ours = [];
    for (const label of (await launchctl('list')).stdout.match(/overtime\.\S+$/gm) ?? []) {
      if ((await launchctl('list', label)).stdout.includes(basename(box.dir))) ours.push(label);
    }
    return ours;
  };
  const manager = {
    ...agents(box, launchctl, labels),
    nextMinute: async () => {},
    async crash() {
      for (const label of await labels()) {
        await launchctl('kill', 'KILL', `${DOMAIN}/${label}`);
        await launchctl('bootout', `${DOMAIN}/${label}`);
      }
      while ((await labels()).length > 0);
    },
  };
  box.defer(manager.crash);
  return manager;
}

function agents(box, launchctl, labels) {
  const folder = join(box.home, 'Library/LaunchAgents');
  return {
    launchctl,
    async up() {
      for (const name of namesIn(folder, '.plist')) await launchctl('bootstrap', DOMAIN, join(folder, name));
    },
    /** overtime's plists and loaded labels. */
    leftovers: async () => [...namesIn(folder, '.plist'), ...(await labels())],
  };
}

function namesIn(folder, ending) {
  return existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(ending)) : [];
}
