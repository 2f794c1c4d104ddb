import { execa } from 'execa';
import { scheduleJob } from 'node-schedule';
import { readVerdict } from '../../jobs/verdict.ts';
import { jobFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { runScript } from '../script.ts';
import { hasSetupFile, readDueAt } from '../setup.ts';

/** A pause this long was a sleep of the machine, after which the lock is wanted at once. */
const SLEPT = 10 * SECOND;

/** The portable scheduler's process. It does launchd's part: it runs `job.sh tick` and `job.sh awake` when needed. */
export async function waitForJob(id: string): Promise<void> {
  const leaving = new AbortController();
  const keepAwake = starter(id, 'awake', 30 * SECOND, leaving.signal);
  const tick = starter(id, 'tick', SECOND / 2);
  while (hasSetupFile(id, 'setup')) {
    const dueAt = readDueAt(id) ?? 0;
    const ended = readVerdict(id) !== undefined;
    if (!ended) keepAwake();
    if (ended || dueAt <= Date.now() || hasSetupFile(id, 'again') || hasSetupFile(id, 'stepping')) tick();
    const before = Date.now();
    await pause(dueAt);
    if (Date.now() - before > SLEPT) await runScript(id, 'nudge');
  }
  leaving.abort();
}

/** A function that starts a verb of the script, unless that is running or ended less than `rest` ms ago. */
function starter(id: string, verb: string, rest: number, cancelSignal?: AbortSignal): () => void {
  let notBefore = 0;
  return () => {
    if (performance.now() < notBefore) return;
    notBefore = Number.POSITIVE_INFINITY;
    const options = { stdio: 'ignore', reject: false, cleanup: false, cancelSignal } as const;
    execa('/bin/sh', [jobFile(id, 'job.sh'), verb], options).then(() => {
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
