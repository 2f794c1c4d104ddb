import { locate } from '../git/git.ts';
import { Failure } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { isPrivateOnMac, namesLocalNetwork } from '../system/privacy.ts';
import type { Scheduler, SchedulerName } from './scheduler.ts';

/** For `auto`: the system's service manager, or the portable scheduler where that cannot be reached or cannot serve. */
export async function chooseScheduler(
  wanted: SchedulerName | 'auto',
  project: string,
  addedDirs: string[] = [],
): Promise<SchedulerName> {
  const native = process.platform === 'darwin' ? 'launchd' : 'systemd';
  if (wanted === 'auto' && native === 'launchd' && (await needsTerminal(project, addedDirs))) return 'portable';
  const name = wanted === 'auto' ? native : wanted;
  const obstacle = await (await schedulerNamed(name)).obstacle();
  if (!obstacle) return name;
  if (wanted === 'auto') return 'portable';
  throw new Failure(`Cannot schedule with ${name}: ${obstacle}. Set the scheduler setting to auto or portable.`);
}

export async function schedulerNamed(name: SchedulerName): Promise<Scheduler> {
  switch (name) {
    case 'systemd':
      return (await import('./systemd/scheduler.ts')).systemd;
    case 'launchd':
      return (await import('./launchd/scheduler.ts')).launchd;
    case 'portable':
      return (await import('./portable/scheduler.ts')).portable;
  }
}

/** Whether the job needs what macOS keeps from launchd's jobs. A portable one starts from the terminal, and has its access. */
async function needsTerminal(project: string, addedDirs: string[]): Promise<boolean> {
  const repository = (await locate(project))?.commonDir ?? project;
  return (
    [project, repository, ...addedDirs].some((folder) => isPrivateOnMac(folder, homeDir())) ||
    Object.values(process.env).some((value = '') => namesLocalNetwork(value))
  );
}
