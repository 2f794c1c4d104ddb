import { Failure } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { isPrivateOnMac } from '../system/privacy.ts';
import type { Scheduler, SchedulerName } from './scheduler.ts';

/** For `auto`: the system's service manager, or the portable scheduler where that cannot be reached or cannot serve. */
export async function chooseScheduler(wanted: SchedulerName | 'auto', project: string): Promise<SchedulerName> {
  const native = process.platform === 'darwin' ? 'launchd' : 'systemd';
  // launchd's jobs are kept out of such a folder. The portable one starts from the terminal, and has its access.
  if (wanted === 'auto' && native === 'launchd' && isPrivateOnMac(project, homeDir())) return 'portable';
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
