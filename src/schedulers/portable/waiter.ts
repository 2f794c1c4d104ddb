import { execa } from 'execa';
import { scheduleJob } from 'node-schedule';
import { readVerdict } from '../../jobs/verdict.ts';
import { SECOND } from '../../system/clock.ts';
import { hasSetupFile, readDueAt, setupFile } from '../setup.ts';

/** The portable scheduler's process. It does launchd's part: it runs `job.sh tick` and `job.sh awake` when needed. */
export async function waitForJob(id: string): Promise<void> {
  const keepAwake = starter(id, 'awake', 30 * SECOND);
  const tick = starter(id, 'tick', SECOND / 2);
  while (hasSetupFile(id, 'setup')) {
    const dueAt = readDueAt(id) ?? 0;
    const ended = readVerdict(id) !== undefined;
    if (!ended) keepAwake();
    if (ended || dueAt <= Date.now() || hasSetupFile(id, 'again') || hasSetupFile(id, 'stepping')) tick();
    await pause(dueAt);
  }
}

/** A function that starts a verb of the script, unless that is running or ended less than `rest` ms ago. */
function starter(id: string, verb: string, rest: number): () => void {
  let notBefore = 0;
  return () => {
    if (performance.now() < notBefore) return;
    notBefore = Number.POSITIVE_INFINITY;
    execa('/bin/sh', [setupFile(id, 'job.sh'), verb], { stdio: 'ignore', reject: false, cleanup: false }).then(() => {
      notBefore = performance.now() + rest;
    });
  };
}

/** Until the due time, but a second at most: Node's timers stand still while the machine sleeps. */
function pause(dueAt: number): Promise<void> {
  return new Promise((resolve) => {
    // There is no alarm for a time in the past.
    const alarm = scheduleJob(new Date(dueAt), wake);
    const recheck = setTimeout(wake, SECOND);
    function wake(): void {
      alarm?.cancel();
      clearTimeout(recheck);
      resolve();
    }
  });
}
