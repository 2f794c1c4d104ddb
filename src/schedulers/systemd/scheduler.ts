import { rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { jobFile } from '../../state/paths.ts';
import { makePrivateDir, writeAtomic } from '../../system/files.ts';
import { looksArmed } from '../health.ts';
import type { Scheduler, Timer } from '../scheduler.ts';
import { disarmByScript, moveTimes } from '../script.ts';
import { askForStep, readDueAt, readSetup, writeSetup } from '../setup.ts';
import { wslCaveats } from '../wsl.ts';
import { installedUnits, unitFiles } from './files.ts';
import { lingers, systemctl, trySystemctl, unitFolder } from './manager.ts';
import { awakeUnit, serviceUnit, timerUnit, unitNames } from './units.ts';

// systemd warns about a unit that others cannot read.
const UNIT_MODE = { mode: 0o644 };

export const systemd: Scheduler = {
  async obstacle() {
    const { failed, stderr } = await trySystemctl('show', '--property=Version');
    return failed ? `no user manager answers (${stderr || 'systemctl cannot be run'})` : undefined;
  },

  async arm(timer) {
    await install(timer);
    const names = unitNames(timer.id);
    if (!(await trySystemctl('start', names.timer, names.awake)).failed) return;
    // systemd finds new units by their folder's time stamp, which two quick changes can share.
    await systemctl('daemon-reload');
    await systemctl('start', names.timer, names.awake);
  },

  async rearm(timer) {
    const folder = readSetup(timer.id)?.units ?? (await unitFolder());
    writeAtomic(unitFiles(folder, timer.id).timer, timerUnit(timer.id, timer.dueAt), UNIT_MODE);
    // Restarting the timer instead would lose a time that passes meanwhile.
    await Promise.all([moveTimes(timer), systemctl('daemon-reload')]);
  },

  async kick(id) {
    askForStep(id);
    await trySystemctl('reset-failed', unitNames(id).service);
    await systemctl('start', '--no-block', unitNames(id).service);
  },

  async disarm(id) {
    const folder = readSetup(id)?.units ?? installedUnits().find((unit) => unit.id === id)?.folder;
    await disarmByScript(id, 'systemd', folder ?? (await unitFolder().catch(() => '')));
  },

  async repair(timer) {
    if (looksArmed('systemd', timer.id) && (await isActive(timer))) return false;
    await install(timer);
    const names = Object.values(unitNames(timer.id));
    await systemctl('daemon-reload');
    await trySystemctl('reset-failed', ...names);
    await systemctl('start', '--no-block', ...names);
    return true;
  },

  async caveats() {
    const logout = 'Logging out pauses the job until you log in again. To prevent that: loginctl enable-linger';
    return [...((await lingers()) === false ? [logout] : []), ...wslCaveats()];
  },
};

async function install(timer: Timer): Promise<void> {
  const { id } = timer;
  const folder = await unitFolder();
  const files = unitFiles(folder, id);
  writeSetup(timer, 'systemd', folder);
  writeAtomic(files.awake, awakeUnit(id, jobFile(id, 'job.sh')), UNIT_MODE);
  writeAtomic(files.service, serviceUnit(id, jobFile(id, 'job.sh')), UNIT_MODE);
  writeAtomic(files.timer, timerUnit(id, readDueAt(id) ?? timer.dueAt), UNIT_MODE);
  // What `systemctl enable` does, without its reload.
  makePrivateDir(dirname(files.link));
  rmSync(files.link, { force: true });
  symlinkSync(files.timer, files.link);
}

async function isActive({ id, dueAt }: Timer): Promise<boolean> {
  const { timer, awake, service } = unitNames(id);
  const { stdout } = await trySystemctl('is-active', timer, awake, ...(dueAt < Date.now() ? [service] : []));
  return stdout.split('\n').every((state) => /^(active|activating|deactivating)$/.test(state));
}
