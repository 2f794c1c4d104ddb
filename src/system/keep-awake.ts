import { basename, join } from 'node:path';
import { formatClock, SECOND } from './clock.ts';
import { readText } from './files.ts';
import { describeLid, isLid, type Lid } from './lid.ts';
import { processTable } from './process-table.ts';

/** What `job.sh awake` holds for a job. The script of release 0.1.1 knows neither lid nor alarm. */
export type Hold = Lock & { lid?: Lid; alarm?: 'set' | 'refused' };

type Lock =
  /** `idle` is all that logind grants to someone who is not logged in at the machine. */
  | { held: true; lock: 'sleep' | 'idle' | 'caffeinate' | 'gnome' | 'kde' }
  | { held: false; why: 'refused' | 'no-tool' | 'off' | 'overdue' | 'bag' }
  | { held: false; why: 'early'; from: number }
  | { held: false; why: 'battery'; floor: number };

const ALARMS = {
  set: 'An alarm is set to wake it.',
  refused: 'No alarm can wake it (see overtime-ctl doctor).',
};

/** Undefined until the holder has reported, and after it has died. */
export function readHold(jobDir: string): Hold | undefined {
  const lines = readText(join(jobDir, 'held'))?.split('\n') ?? [];
  const [[pid, state, detail] = [], [lid, alarm] = []] = lines.map((line) => line.split(' '));
  if (!pid || !processTable.commandOf(Number(pid)).includes(`${basename(jobDir)}/job.sh awake`)) return undefined;
  const lock = lockOf(state, detail);
  return (
    lock && {
      ...lock,
      lid: isLid(lid) ? lid : undefined,
      alarm: alarm === 'set' || alarm === 'refused' ? alarm : undefined,
    }
  );
}

/** All that the user needs to know about sleep, waking and the lid. */
export function describeHold(hold: Hold, now: number = Date.now()): string {
  const lock = hold.held ? describeLock(hold) : `Not held awake: ${reasonFor(hold, now)}`;
  // Under the full lock it does not sleep by itself, so a missing alarm costs nothing.
  const alarm = hold.alarm === 'refused' && hold.held && hold.lock !== 'idle' ? undefined : hold.alarm;
  return [lock, alarm && ALARMS[alarm], describeLid(hold.lid, alarm === 'set')].filter(Boolean).join(' ');
}

function lockOf(state: string | undefined, detail: string | undefined): Lock | undefined {
  const desktop = detail === 'gnome' || detail === 'kde' ? detail : undefined;
  switch (state) {
    case 'sleep':
    case 'caffeinate':
      return { held: true, lock: state };
    case 'idle':
      return { held: true, lock: desktop ?? state };
    case 'refused':
      return desktop ? { held: true, lock: desktop } : { held: false, why: state };
    case 'no-tool':
    case 'off':
    case 'overdue':
    case 'bag':
      return { held: false, why: state };
    case 'early':
      return { held: false, why: state, from: Number(detail) * SECOND };
    case 'battery':
      return { held: false, why: state, floor: Number(detail) };
    default:
      return undefined;
  }
}

function describeLock({ lock }: Lock & { held: true }): string {
  switch (lock) {
    case 'sleep':
    case 'caffeinate':
      return 'The machine is held awake.';
    case 'gnome':
    case 'kde':
      return `${lock.toUpperCase()} will not suspend the machine by itself.`;
    case 'idle':
      return 'Only idle sleep is blocked, and a desktop may ignore that; log in at the machine for the full lock.';
  }
}

function reasonFor(hold: Hold & { held: false }, now: number): string {
  switch (hold.why) {
    case 'refused':
      return 'the system refused the lock. Log in at the machine itself, or turn off automatic sleep.';
    case 'no-tool':
      return 'neither systemd-inhibit nor caffeinate is installed. Turn off automatic sleep.';
    case 'off':
      return `keep-awake is switched off.${hold.alarm === 'set' ? '' : ' If the machine sleeps, the job waits for it to wake.'}`;
    case 'overdue':
      return 'the job is long overdue. Run overtime-ctl cleanup.';
    case 'bag':
      return 'the laptop is shut and on battery, so nothing starts. Open it, or plug it in.';
    case 'early':
      return `the job is over 12 hours off. The lock is taken at ${formatClock(hold.from, now)}, if the machine is awake.`;
    case 'battery':
      return `the battery is below ${hold.floor}%. Plug the machine in.`;
  }
}
