import { moduleFolder } from '../claude/config/module.ts';
import { isPluginBuild } from '../claude/config/plugin.ts';
import { policies } from '../claude/config/policy.ts';
import { registeredPids } from '../claude/sessions/registry.ts';
import { moduleOwner, modulePlan } from '../install/module-files.ts';
import { processNotes, sessionFile } from '../state/paths.ts';
import { MINUTE } from '../system/clock.ts';
import { changedAt, readText } from '../system/files.ts';
import { identify } from '../system/processes.ts';
import { count } from '../system/text.ts';
import { type Finding, ok, warning } from './finding.ts';

const HOOKS_ALONE = 'The command hooks alone are in force';

/** Which is in force, the module or the command hooks alone. */
export async function checkModule(wanted: boolean, now: number): Promise<Finding[]> {
  if (!wanted) return [ok(`${HOOKS_ALONE}: the module setting is off.`)];
  const open = registeredPids().filter((pid) => identify(pid));
  const alive = open.filter((pid) => now - changedAt(sessionFile(processNotes(pid), 'module-alive')) < MINUTE);
  const fault = await whyNotLoaded(alive.length > 0);
  if (fault) return [fault];
  if (open.length === 0) return [ok('The module is in place. With a session open, doctor tells whether it loads.')];
  if (alive.length > 0)
    return [ok(`The module is in force in ${alive.length} of ${count(open.length, 'open session')}.`)];
  const why = 'They began before it was installed, are unattended runs, or their Claude Code loads no modules.';
  return [ok(`${HOOKS_ALONE}: the module shows no sign of life in the open sessions. ${why}`)];
}

async function whyNotLoaded(alive: boolean): Promise<Finding | undefined> {
  const policy = (await policies()).find(({ settings }) => settings.allowManagedModsOnly === true);
  if (policy && !alive) return ok(`${HOOKS_ALONE}: "allowManagedModsOnly" in ${policy.path} keeps the module off.`);
  const owner = moduleOwner();
  if (isPluginBuild() || (!owner && alive)) return undefined;
  if (owner === 'user') return warning(`${HOOKS_ALONE}: ${moduleFolder()} is your own. Rename it, and install again.`);
  if (!owner) return warning(`${HOOKS_ALONE}: the module is not installed. Run: overtime-ctl install`);
  const stale = modulePlan(true).some(([path, text]) => readText(path) !== text);
  return stale ? warning('The module is out of date. Run: overtime-ctl install') : undefined;
}
