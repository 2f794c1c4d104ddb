import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { claudeDir } from '../../claude/config/folders.ts';
import { PLUGIN_ID } from '../../claude/config/plugin.ts';
import { type Uninstalled, uninstall } from '../../install/install.ts';
import { liveJobs } from '../../jobs/store.ts';
import { cancelJob } from '../../lifecycle/end/end-job.ts';
import { moveOldSnapshots } from '../../lifecycle/end/old-snapshots.ts';
import { storesDir } from '../../snapshots/store.ts';
import { stateDir } from '../../state/paths.ts';
import { printable } from '../../system/text.ts';
import { allRegistered } from '../../worktrees/register.ts';
import { print, show } from '../output.ts';

type Options = { dryRun?: boolean; json?: boolean };

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would change')
    .option('--json', 'print JSON')
    .action(async ({ dryRun = false, json }: Options) => {
      // First, so that no job outlives settings that cannot be read.
      const cancelled = liveJobs()
        .filter(({ setup }) => setup.configDir === claudeDir())
        .map(({ id }) => id);
      // Together, or each task would hand its turn to the next.
      if (!dryRun) await Promise.all(cancelled.map(cancelJob));
      if (!json) for (const id of cancelled) print(`${dryRun ? 'Would cancel' : 'Cancelled'} job ${id}.`);
      if (!dryRun) for (const problem of await moveOldSnapshots()) console.error(printable(problem));
      const snapshots = existsSync(storesDir()) ? storesDir() : null;
      const worktrees = allRegistered()
        .map(({ path }) => path)
        .filter(existsSync);
      show({ ...(await uninstall(dryRun)), cancelled, snapshots, worktrees }, json, (result) => render(result, dryRun));
    });
}

function render(
  { changed, pluginStays, snapshots, worktrees }: Uninstalled & { snapshots: string | null; worktrees: string[] },
  dryRun: boolean,
): string {
  const head = dryRun ? 'Would restore or remove:' : 'Restored or removed:';
  return [
    ...(changed.length > 0
      ? [head, ...changed.map((path) => `  ${path}`)]
      : [`Nothing to remove from ${claudeDir()}.`]),
    changed.length > 0 && !dryRun && `Reports and logs stay in ${stateDir()}. Undo: overtime-ctl install`,
    snapshots &&
      `Snapshots stay in ${snapshots}. They hold copies of your projects, secrets included: delete that folder when you no longer need them.`,
    worktrees.length > 0 && 'These work trees of tasks stay. `git worktree remove` takes one away:',
    ...worktrees.map((path) => `  ${path}`),
    pluginStays && `The plugin is still on. Remove it with: claude plugin uninstall ${PLUGIN_ID}`,
  ]
    .filter(Boolean)
    .join('\n');
}
