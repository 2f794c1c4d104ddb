import { execa } from 'execa';
import { devDependencies, engines } from '../../package.json';
import { awakeTimeout } from '../system/awake-clock.ts';
import { SECOND } from '../system/clock.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

const NODE = engines.node.replace('>=', '');
const GIT = '2.31';
const TESTED_CLAUDE = devDependencies['@anthropic-ai/claude-code'];

export function checkNode(): Finding[] {
  const { node } = process.versions;
  return [isOlder(node, NODE) ? problem(`Node ${node} is too old. Install ${NODE} or later.`) : ok(`Node ${node}`)];
}

export async function checkGit(): Promise<Finding[]> {
  const git = await versionOf('git');
  if (git && !isOlder(git, GIT)) return [ok(`git ${git}`)];
  const fault = git ? `git ${git} is too old` : 'git cannot be run';
  return [problem(`${fault}. Snapshots and the block on pushes need it: install git ${GIT} or later.`)];
}

/** Whether it has what a run needs is for the trial job to say. */
export async function checkClaude(claude: string): Promise<Finding[]> {
  const version = await versionOf(claude);
  if (!version) return [problem(`${claude} --version gave no version. Reinstall Claude Code.`)];
  const found = `Claude Code ${version} at ${claude}`;
  if (isOlder(version, TESTED_CLAUDE)) {
    return [warning(`${found} is older than the tested ${TESTED_CLAUDE}, and may lack hooks. Run: claude update`)];
  }
  return [ok(version === TESTED_CLAUDE ? found : `${found}, newer than the tested ${TESTED_CLAUDE}`)];
}

async function versionOf(program: string): Promise<string | undefined> {
  const { stdout } = await execa(program, ['--version'], {
    reject: false,
    stdin: 'ignore',
    cancelSignal: awakeTimeout(20 * SECOND),
  });
  return /\d+(\.\d+)+/.exec(stdout ?? '')?.[0];
}

function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}
