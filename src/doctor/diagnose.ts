import { findClaude } from '../claude/command-line/binary.ts';
import { inspect } from '../git/repository.ts';
import { surveySettings } from '../settings/load.ts';
import { type Finding, findingsOf, ok, problem, warning } from './finding.ts';
import { checkInstallation } from './installation.ts';
import { checkLeftovers } from './leftovers.ts';
import { checkLive } from './live.ts';
import { checkMac } from './mac.ts';
import { checkModule } from './module.ts';
import { checkNotifier } from './notifier.ts';
import { checkPreflight } from './preflight.ts';
import { checkClaude, checkGit, checkNode } from './versions.ts';

export type Diagnosis = Finding & { check: string };

/** Yields each finding as it comes. Changes nothing of the user's. */
export async function* diagnose(cwd: string, live: boolean): AsyncGenerator<Diagnosis> {
  const project = (await inspect(cwd).catch(() => undefined))?.top ?? cwd;
  const { settings, errors, warnings } = surveySettings({ project });
  const run = async (check: string, find: () => Finding[] | Promise<Finding[]>): Promise<Diagnosis[]> =>
    (await findingsOf(find)).map((finding) => ({ check, ...finding }));

  yield* await run('node', checkNode);
  yield* await run('git', checkGit);
  const claude = await run('claude', () => checkClaude(findClaude(settings.claudeBin)));
  yield* claude;
  yield* await run('install', () => checkInstallation(project));
  yield* await run('module', () => checkModule(settings.module, Date.now()));
  const faults = [...errors.map(problem), ...warnings.map(warning)];
  yield* await run('settings', () => (faults.length > 0 ? faults : [ok("overtime's settings are valid.")]));
  yield* await run('notify', () => checkNotifier(settings));
  yield* await run('leftovers', checkLeftovers);

  if (errors.length > 0 || hasProblem(claude)) {
    yield { check: 'bedtime', ...warning('Not checked. Fix the problems above, then run doctor again.') };
    return;
  }
  const bedtime = await run('bedtime', checkPreflight);
  yield* bedtime;
  if (!live) return;
  const skipped = [warning('No request was sent. Fix the problems above, then run doctor --live again.')];
  yield* await run('live', () => (hasProblem(bedtime) ? skipped : checkLive()));
  if (process.platform === 'darwin') yield* await run('mac', checkMac);
}

export function hasProblem(findings: Finding[]): boolean {
  return findings.some(({ status }) => status === 'problem');
}
