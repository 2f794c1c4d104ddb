import { type ChildProcess, spawn } from 'node:child_process';
import { readNote, removeNote, writeNote } from '../jobs/session-notes.ts';
import { copyScript, writeTimes } from '../schedulers/setup.ts';
import type { Settings } from '../settings/table.ts';
import { jobDir } from '../state/paths.ts';
import { type Hold, readHold } from '../system/keep-awake.ts';
import { identify } from '../system/processes.ts';

/** What the wrapper holds on the way to a resume. Neither part outlives it, however it dies. */
export type Claim = {
  /** Tells a job that the wrapper will resume this session; undefined takes that back. */
  session(id: string | undefined): void;
  /** Holds the machine awake for a resume at this time; undefined lets it sleep. */
  awake(dueAt: number | undefined): Hold | undefined;
  release(): void;
};

/** Runs the job script's holder until stdin, a pipe from the wrapper, closes. */
const HOLDER = '/bin/sh "$1/job.sh" awake & read -r _; kill $!; wait; rm -rf "$1"';

export function newClaim({ keepAwake, batteryFloor, maxRunTime }: Settings): Claim {
  let noted: string | undefined;
  let holder: { id: string; dueAt?: number; shell: ChildProcess } | undefined;
  const claim: Claim = {
    session(id) {
      if (id === noted) return;
      if (noted && readNote(noted, 'wrapper')?.pid === process.pid) removeNote(noted, 'wrapper');
      const self = id && identify(process.pid);
      if (self) writeNote(id, 'wrapper', self);
      noted = id;
    },
    awake(dueAt) {
      if (dueAt === undefined || !keepAwake) {
        holder?.shell.stdin?.destroy();
        holder = undefined;
        return undefined;
      }
      // The dash keeps the folder from being taken for a job.
      const id = holder?.id ?? `wrap-${process.pid}-${Date.now().toString(36)}`;
      if (dueAt !== holder?.dueAt) writeTimes({ id, dueAt, giveUpAt: dueAt + maxRunTime, keepAwake, batteryFloor });
      holder = { id, dueAt, shell: holder?.shell ?? startHolder(id) };
      return readHold(jobDir(id));
    },
    release() {
      claim.awake(undefined);
      claim.session(undefined);
    },
  };
  return claim;
}

function startHolder(id: string): ChildProcess {
  copyScript(id);
  return spawn('/bin/sh', ['-c', HOLDER, 'sh', jobDir(id)], {
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
}
