import type { Command } from 'commander';
import { type Changes, install } from '../../actions/install.ts';
import { show } from '../output.ts';

type Options = { dryRun?: boolean; json?: boolean };

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would change')
    .option('--json', 'print JSON')
    .action(async ({ dryRun = false, json }: Options) =>
      show(await install(dryRun), json, (changes) => render(changes, dryRun)),
    );
}

function render({ changed, keptCommands, hooksDisabled, statusLineKept }: Changes, dryRun: boolean): string {
  const head = dryRun ? 'Would write:' : 'Installed into Claude Code:';
  return [
    ...(changed.length > 0 ? [head, ...changed.map((path) => `  ${path}`)] : ['Already installed; nothing to change.']),
    ...keptCommands.map(
      (name) =>
        `Your own /${name} is kept. Use \`overtime-ctl ${name === 'overtime' ? 'schedule' : 'budget'}\` for overtime's.`,
    ),
    statusLineKept && "Your status line stays, with overtime's beside it.",
    hooksDisabled &&
      'Your settings have "disableAllHooks": true. Until you remove that, overtime cannot answer or detect anything.',
    !dryRun &&
      'In a new Claude Code session, a usage limit now schedules its own resume, and /overtime 2h30m schedules one by hand.',
    !dryRun && 'Only by hand: overtime-ctl config set auto false    Undo: overtime-ctl uninstall',
  ]
    .filter(Boolean)
    .join('\n');
}
