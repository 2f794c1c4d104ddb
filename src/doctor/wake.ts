import { userInfo } from 'node:os';
import type { Hold } from '../system/keep-awake.ts';
import { type Finding, ok } from './finding.ts';

/** Why no alarm could be set. That stops no run on a machine that is held awake, so it is no warning. */
export function checkWake(hold: Hold | undefined, platform = process.platform): Finding[] {
  if (hold?.alarm !== 'refused') return [];
  if (platform !== 'darwin')
    return [
      ok('A sleeping machine is not woken for a job. That needs the systemd scheduler, and systemd 254 or later.'),
    ];
  const how =
    'To allow that for the jobs that you schedule next, run `sudo visudo -f /etc/sudoers.d/overtime` and add this line:';
  return [ok(`A sleeping Mac is not woken for a job. ${how}\n${sudoersRule(userInfo().username)}`)];
}

/** Every digit is spelt out: a `*` would span arguments, and pmset takes settings after an event. */
export function sudoersRule(user: string): string {
  const when = 'DD/DD/DD DD\\:DD\\:DD'.replaceAll('D', '[0-9]');
  const commands = ['wake', 'cancel wake'].map((event) => `/usr/bin/pmset schedule ${event} ${when} overtime`);
  return `${user} ALL=(root) NOPASSWD: ${commands.join(', ')}`;
}
