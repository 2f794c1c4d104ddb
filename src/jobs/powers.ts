import { isEmpowered, type Job } from './job.ts';

const UNABLE: Record<string, string> = {
  default: 'edit files, run commands or commit',
  dontAsk: 'edit files, run commands or commit',
  acceptEdits: 'run commands, test or commit',
};

/** `command` is what to type. A bare /overtime waits for the next reset, which is right only at a limit. */
export function howToEmpower(command: string): string {
  return `Type ${command} to allow that, or for every automatic job run: overtime-ctl config set autoPermissions full`;
}

export function unableTo(job: Job): string | undefined {
  return isEmpowered(job) ? undefined : UNABLE[job.setup.permissionMode];
}

/** What an automatic job will be refused for want of someone to ask, and how to change that. */
export function inabilityOf(job: Job): string | undefined {
  const unable = unableTo(job);
  return unable
    ? `With nobody to approve, it cannot ${unable}, except as your allow rules permit. ${howToEmpower('/overtime')}`
    : undefined;
}
