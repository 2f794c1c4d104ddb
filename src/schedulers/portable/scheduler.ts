import { jobFile } from '../../state/paths.ts';
import { SECOND } from '../../system/clock.ts';
import { Failure } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { identify, isAlive, signal } from '../../system/processes.ts';
import { waitFor } from '../../system/wait.ts';
import { looksArmed } from '../health.ts';
import type { Scheduler, Timer } from '../scheduler.ts';
import { disarmByScript, moveTimes, runScript } from '../script.ts';
import { askForStep, writeSetup } from '../setup.ts';
import { wslCaveats } from '../wsl.ts';
import { liveWaiter } from './files.ts';

export const portable: Scheduler = {
  obstacle: async () => undefined,

  arm: install,

  rearm: moveTimes,

  async kick(id) {
    askForStep(id);
    await startWaiter(id);
  },

  async disarm(id) {
    const waiter = liveWaiter(id);
    if (waiter) {
      signal(waiter.pid, 'SIGKILL');
      await waitFor(() => !isAlive(waiter), 5 * SECOND);
    }
    await disarmByScript(id, 'portable');
  },

  async repair(timer) {
    if (looksArmed('portable', timer.id)) return false;
    await install(timer);
    return true;
  },

  async caveats() {
    const restart = 'After a restart the job waits until you next run overtime-ctl or start Claude Code.';
    const cause =
      process.platform === 'darwin'
        ? "Leave the terminal app open: the job has its access to your folders and local network, which launchd's jobs lack."
        : 'No systemd user manager is in use.';
    return [`${cause} ${restart}`, ...wslCaveats()];
  },
};

async function install(timer: Timer): Promise<void> {
  writeSetup(timer, 'portable');
  askForStep(timer.id);
  await startWaiter(timer.id);
}

/** The script leaves the waiter an orphan in a session of its own, so it outlives the hook and the terminal. */
function startWaiter(id: string): Promise<void> {
  const file = jobFile(id, 'waiter.json');
  return withLock(file, async () => {
    if (liveWaiter(id)) return;
    const waiter = identify(Number(await runScript(id, 'wait')));
    if (!waiter) throw new Failure(`Could not start a process to wait for job ${id}. Run overtime-ctl doctor.`);
    writeAtomic(file, JSON.stringify({ version: 1, ...waiter }));
  });
}
