import { basename, join } from 'node:path';
import { formatClock, SECOND } from './clock.ts';
import { readText } from './files.ts';
import { processTable } from './process-table.ts';

/** What `job.sh awake` holds for a job, or why it holds nothing. */
export type Hold =
  /** `idle` is all that logind grants to someone who is not logged in at the machine. */
  | { held: true; lock: 'sleep' | 'idle' | 'caffeinate' | 'gnome' }
  | { held: false; why: 'refused' | 'no-tool' | 'off' | 'overdue' }
  | { held: false; why: 'early'; from: number }
  | { held: false; why: 'battery'; floor: number };

const LID = 'Closing the lid still puts it to sleep.';

/** Undefined until the holder has reported, and after it has died. */
export function readHold(jobDir: string): Hold | undefined {
  const [pid, state, detail] = readText(join(jobDir, 'held'))?.trim().split(' ') ?? [];
  if (!pid || !processTable.commandOf(Number(pid)).includes(`${basename(jobDir)}/job.sh awake`)) return undefined;
  switch (state) {
    case 'sleep':
    case 'caffeinate':
      return { held: true, lock: state };
    case 'idle':
      return { held: true, lock: detail === 'gnome' ? detail : state };
    case 'refused':
      return detail === 'gnome' ? { held: true, lock: detail } : { held: false, why: state };
    case 'no-tool':
    case 'off':
    case 'overdue':
      return { held: false, why: state };
    case 'early':
      return { held: false, why: state, from: Number(detail) * SECOND };
    case 'battery':
      return { held: false, why: state, floor: Number(detail) };
    default:
      return undefined;
  }
}

export function describeHold(hold: Hold, now: number = Date.now()): string {
  if (!hold.held) return `Not held awake: ${reasonFor(hold, now)}`;
  switch (hold.lock) {
    case 'sleep':
    case 'caffeinate':
      return `The machine is held awake. ${LID}`;
    case 'gnome':
      return `GNOME will not suspend the machine by itself. ${LID}`;
    case 'idle':
      return `Only idle sleep is blocked, and a desktop may ignore that; log in at the machine for the full lock. ${LID}`;
  }
}

function reasonFor(hold: Hold & { held: false }, now: number): string {
  switch (hold.why) {
    case 'refused':
      return 'the system refused the lock. Log in at the machine itself, or turn off automatic sleep.';
    case 'no-tool':
      return 'neither systemd-inhibit nor caffeinate is installed. Turn off automatic sleep.';
    case 'off':
      return 'keep-awake is switched off. If the machine sleeps, the job waits for it to wake.';
    case 'overdue':
      return 'the job is long overdue. Run overtime-ctl cleanup.';
    case 'early':
      return `the job is over 12 hours off. The lock is taken at ${formatClock(hold.from, now)}, if the machine is awake.`;
    case 'battery':
      return `the battery is below ${hold.floor}%. Plug the machine in.`;
  }
}
