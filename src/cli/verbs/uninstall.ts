import type { Command } from 'commander';
import { cancelJob } from '../../actions/cancel.ts';
import { uninstall } from '../../actions/install.ts';
import { claudeDir } from '../../claude/folders.ts';
import { liveJobs } from '../../jobs/store.ts';
import { stateDir } from '../../system/folders.ts';
import { show } from '../output.ts';

type Options = { dryRun?: boolean; json?: boolean };

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would change')
    .option('--json', 'print JSON')
    .action(async ({ dryRun = false, json }: Options) => {
      const { changed } = await uninstall(dryRun);
      const cancelled = liveJobs()
        .filter(({ setup }) => setup.configDir === claudeDir())
        .map(({ id }) => id);
      if (!dryRun) for (const id of cancelled) await cancelJob(id);
      show({ changed, cancelled }, json, () => render(changed, cancelled, dryRun));
    });
}

function render(changed: string[], cancelled: string[], dryRun: boolean): string {
  const head = dryRun ? 'Would restore or remove:' : 'Restored or removed:';
  return [
    ...(changed.length > 0
      ? [head, ...changed.map((path) => `  ${path}`)]
      : [`overtime is not installed in ${claudeDir()}.`]),
    ...cancelled.map((id) => `${dryRun ? 'Would cancel' : 'Cancelled'} job ${id}.`),
    ...(changed.length > 0 && !dryRun ? [`Reports and logs stay in ${stateDir()}. Undo: overtime-ctl install`] : []),
  ].join('\n');
}
