import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { type Installed, install } from '../../install/install.ts';
import { show } from '../output.ts';

type Options = { dryRun?: boolean; json?: boolean };

const NEXT = `
In a new Claude Code session, a usage limit now schedules its own resume, and /overtime 2h30m schedules one by hand.
  Check this machine:  overtime-ctl doctor
  Only by hand:        overtime-ctl config set auto false
  Undo:                overtime-ctl uninstall`;

export function define(command: Command): void {
  command
    .option('--dry-run', 'show what would change')
    .option('--json', 'print JSON')
    .action(async ({ dryRun = false, json }: Options) =>
      show(await install(dryRun), json, (changes) => render(changes, dryRun)),
    );
}

function render(installed: Installed, dryRun: boolean): string {
  const { changed, statusLineOnly, keptCommands, hooksDisabled, statusLineKept } = installed;
  const head = dryRun ? 'Would change:' : 'Installed into Claude Code:';
  const lineFor = (path: string): string => `  ${path}${dryRun || existsSync(path) ? '' : ' (removed)'}`;
  const verbFor = (name: string): string => (name === 'overtime' ? 'schedule' : name.replace('-', ' '));
  return [
    ...(changed.length > 0 ? [head, ...changed.map(lineFor)] : ['Already installed; nothing to change.']),
    ...keptCommands.map((name) => `Your own /${name} is kept. For overtime's, use: overtime-ctl ${verbFor(name)}`),
    statusLineOnly && 'That is the status line alone, since the plugin brings the commands and hooks.',
    statusLineKept && "Your status line stays, with overtime's beside it.",
    hooksDisabled &&
      'Your settings have "disableAllHooks": true. Until you remove that, overtime cannot answer or detect anything.',
    !dryRun && NEXT,
  ]
    .filter(Boolean)
    .join('\n');
}
