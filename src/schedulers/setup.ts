import { existsSync, readFileSync } from 'node:fs';
import { delimiter, isAbsolute } from 'node:path';
import type { JobFile } from '../state/paths.ts';
import { jobFile } from '../state/paths.ts';
import { SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { homeDir, packageFile } from '../system/folders.ts';
import { lastingPath } from '../system/lasting-path.ts';
import type { SchedulerName, Timer } from './scheduler.ts';

type Setup = {
  scheduler: SchedulerName;
  /** The folder of the units or plists. */
  units: string;
  node: string;
  cli: string;
};

const SCHEDULERS: SchedulerName[] = ['systemd', 'launchd', 'portable'];
const PASSED_TO_STEP = ['XDG_STATE_HOME', 'XDG_CONFIG_HOME', 'USER', 'LOGNAME', 'LANG', 'TZ'];

/** Writes all that job.sh needs to start this very Node and package. A time that is there already is the step's. */
export function writeSetup(timer: Timer, scheduler: SchedulerName, units = ''): void {
  const setup: Setup = {
    scheduler,
    units,
    node: lastingPath(process.execPath),
    cli: lastingPath(packageFile('dist/cli.cjs')),
  };
  const lines = [
    'version=1',
    ...Object.entries(setup).map(([key, value]) => `${key}=${value}`),
    `env=HOME=${homeDir()}`,
    `env=PATH=${searchPath()}`,
    ...PASSED_TO_STEP.filter((name) => process.env[name]).map((name) => `env=${name}=${process.env[name]}`),
  ];
  const unfit = lines.find((line) => /\p{Cc}/u.test(line));
  if (unfit) throw new Failure(`Cannot schedule with a control character in ${JSON.stringify(unfit)}. Rename it.`);
  copyScript(timer.id);
  if (readDueAt(timer.id) === undefined) writeTimes(timer);
  writeAtomic(jobFile(timer.id, 'setup'), `${lines.join('\n')}\n`);
}

export function copyScript(id: string): void {
  writeAtomic(jobFile(id, 'job.sh'), jobScript());
}

/** One file, so that it is replaced whole. */
export function jobScript(): string {
  const parts = ['main', 'step', 'clean', 'awake', 'alarm', 'power'].map((name) =>
    readFileSync(packageFile(`units/job/${name}.sh`), 'utf8'),
  );
  return [...parts, 'main "$@"\n'].join('\n');
}

export function readSetup(id: string): Setup | undefined {
  const lines = readText(jobFile(id, 'setup'))?.split('\n') ?? [];
  const field = (key: string): string => lines.find((line) => line.startsWith(`${key}=`))?.slice(key.length + 1) ?? '';
  const scheduler = SCHEDULERS.find((name) => name === field('scheduler'));
  return scheduler && { scheduler, units: field('units'), node: field('node'), cli: field('cli') };
}

/** The job.sh of release 0.1.1 reads the first line alone, and takes no further word on it. */
export function writeTimes({ id, dueAt, giveUpAt, keepAwake, batteryFloor, wake, lid }: Timer): void {
  const [due, giveUp] = [dueAt, giveUpAt].map((at) => Math.ceil(at / SECOND));
  const [holds, wakes, holdsLid] = [keepAwake || lid, wake, lid].map((flag) => (flag ? 'on' : 'off'));
  writeAtomic(jobFile(id, 'times'), `${due} ${giveUp} ${holds} ${Math.ceil(batteryFloor)}\n${wakes} ${holdsLid}\n`);
}

export function readDueAt(id: string): number | undefined {
  const seconds = readText(jobFile(id, 'times'))?.match(/^\d+(?= )/);
  return seconds ? Number(seconds[0]) * SECOND : undefined;
}

export function askForStep(id: string): void {
  writeAtomic(jobFile(id, 'again'), '', { durable: false });
}

export function hasSetupFile(id: string, name: JobFile): boolean {
  return existsSync(jobFile(id, name));
}

/** The user's PATH without its relative entries, which would mean something else to the step. */
export function searchPath(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/bin', '/bin', '/usr/sbin', '/sbin'];
  return [...new Set(folders.filter((folder) => isAbsolute(folder)))].join(delimiter);
}
