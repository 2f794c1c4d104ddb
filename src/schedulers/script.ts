import { execa } from 'execa';
import { jobDir, jobFile } from '../state/paths.ts';
import { homeDir } from '../system/folders.ts';
import type { SchedulerName, Timer } from './scheduler.ts';
import { jobScript, searchPath, writeTimes } from './setup.ts';

/** Runs a verb of the job's own job.sh, out of reach of the terminal's signals, and returns what it printed. */
export async function runScript(id: string, verb: 'nudge' | 'wait'): Promise<string> {
  return (await shell([jobFile(id, 'job.sh'), verb])).stdout;
}

/** Stores a new time, and has the keep-awake lock taken or released to suit it. */
export async function moveTimes(timer: Timer): Promise<void> {
  writeTimes(timer);
  await runScript(timer.id, 'nudge');
}

/** Uses the package's script, since the job's folder may be gone. */
export async function disarmByScript(id: string, scheduler: SchedulerName, units = ''): Promise<void> {
  await shell(['-c', jobScript(), 'sh', 'disarm', jobDir(id), scheduler, units]);
}

/** Whether this is a laptop that is shut and on battery. Uses the package's script, since an old job's cannot tell. */
export async function isInBag(): Promise<boolean> {
  return !(await shell(['-c', jobScript(), 'sh', 'bagged'])).failed;
}

function shell(args: string[]): Promise<{ stdout: string; failed: boolean }> {
  const { XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS } = process.env;
  const env = { HOME: homeDir(), PATH: searchPath(), XDG_RUNTIME_DIR, DBUS_SESSION_BUS_ADDRESS };
  return execa('/bin/sh', args, { env, extendEnv: false, cwd: '/', detached: true, stdin: 'ignore', reject: false });
}
