import { existsSync } from 'node:fs';
import { jobFile, stateFile } from '../state/paths.ts';
import { listDir } from '../system/files.ts';
import { agentFiles, installedAgents } from './launchd/files.ts';
import { liveWaiter } from './portable/files.ts';
import type { SchedulerName } from './scheduler.ts';
import { hasSetupFile, readDueAt, readSetup } from './setup.ts';
import { installedUnits, unitFiles } from './systemd/files.ts';

/** Whether all that a live job needs is in place, judged without asking the service manager. */
export function looksArmed(name: SchedulerName, id: string): boolean {
  const setup = readSetup(id);
  if (setup?.scheduler !== name || readDueAt(id) === undefined) return false;
  const needed = [setup.node, setup.cli, jobFile(id, 'job.sh')];
  if (name === 'systemd') needed.push(...Object.values(unitFiles(setup.units, id)));
  if (name === 'launchd') needed.push(...Object.values(agentFiles(id)));
  return needed.every((path) => existsSync(path)) && (name !== 'portable' || liveWaiter(id) !== undefined);
}

/** The jobs of this state folder that have something left to disarm, even if their own folder has been deleted. */
export function armedJobs(): { name: SchedulerName; id: string }[] {
  const names = new Map<string, SchedulerName>();
  for (const { id } of installedUnits()) names.set(id, 'systemd');
  for (const id of installedAgents()) names.set(id, 'launchd');
  for (const id of listDir(stateFile('jobs'))) {
    // Most jobs have ended and have none, and a failed read costs ten times a test.
    const setup = hasSetupFile(id, 'setup') && readSetup(id);
    if (setup) names.set(id, setup.scheduler);
  }
  return [...names].map(([id, name]) => ({ name, id }));
}
