import { execa, type Result } from 'execa';
import { jobFile } from '../../state/paths.ts';
import { awakeTimeout } from '../../system/awake-clock.ts';
import { SECOND } from '../../system/clock.ts';
import { Failure } from '../../system/errors.ts';
import { writeAtomic } from '../../system/files.ts';
import { waitFor } from '../../system/wait.ts';
import { looksArmed } from '../health.ts';
import type { Scheduler, Timer } from '../scheduler.ts';
import { disarmByScript, moveTimes } from '../script.ts';
import { askForStep, hasSetupFile, writeSetup } from '../setup.ts';
import { type Agent, agentFiles, agentLabel, agentsFolder } from './files.ts';
import { agentPlist } from './plists.ts';

const AGENTS: Agent[] = ['awake', 'tick'];
const DOMAIN = `gui/${process.getuid?.()}`;
const OPTIONS = { reject: false, stdin: 'ignore', cwd: '/' } as const;

export const launchd: Scheduler = {
  async obstacle() {
    const { failed, exitCode } = await launchctl('print', DOMAIN);
    if (!failed) return undefined;
    return exitCode === undefined ? 'launchctl cannot be run' : "you are not logged in at this Mac's screen";
  },

  arm: install,

  rearm: moveTimes,

  async kick(id) {
    askForStep(id);
    // kickstart does nothing to an agent that is about to exit. One that is running a step sees the request after it.
    const taken = await waitFor(
      async () => {
        if ((await launchctl('kickstart', target(id, 'tick'))).failed) return false;
        return !hasSetupFile(id, 'again') || hasSetupFile(id, 'stepping');
      },
      10 * SECOND,
      250,
    );
    if (!taken && hasSetupFile(id, 'setup') && !(await isLoaded(id, 'tick'))) {
      throw new Failure(`launchd does not know job ${id}. Run overtime-ctl cleanup to load it again.`);
    }
  },

  disarm: (id) => disarmByScript(id, 'launchd', agentsFolder()),

  async repair(timer) {
    const loaded = await Promise.all(AGENTS.map((agent) => isLoaded(timer.id, agent)));
    if (looksArmed('launchd', timer.id) && loaded.every(Boolean)) return false;
    await install(timer);
    return true;
  },

  // Agents pause at logout, but no setting changes that, so there is no fix to offer.
  caveats: async () => [],
};

async function install(timer: Timer): Promise<void> {
  const { id } = timer;
  writeSetup(timer, 'launchd', agentsFolder());
  askForStep(id);
  for (const agent of AGENTS) {
    const file = agentFiles(id)[agent];
    writeAtomic(file, agentPlist(id, agent, jobFile(id, 'job.sh')), { mode: 0o644 });
    const { failed, stderr } = await launchctl('bootstrap', DOMAIN, file);
    // Its error code is the same for "loaded already" and for most real faults.
    if (failed && !(await isLoaded(id, agent))) {
      const fix = 'Allow "sh" under System Settings > General > Login Items, or set the scheduler setting to portable.';
      throw new Failure(`launchd refused the job (${stderr.split('\n')[0]}). ${fix}`);
    }
    // RunAtLoad is reported not to start an agent every time.
    await launchctl('kickstart', target(id, agent));
  }
}

async function isLoaded(id: string, agent: Agent): Promise<boolean> {
  return !(await launchctl('print', target(id, agent))).failed;
}

function target(id: string, agent: Agent): string {
  return `${DOMAIN}/${agentLabel(id, agent)}`;
}

function launchctl(...args: string[]): Promise<Result<typeof OPTIONS>> {
  return execa('launchctl', args, { ...OPTIONS, cancelSignal: awakeTimeout(30 * SECOND) });
}
