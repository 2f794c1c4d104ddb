import type { Command } from 'commander';
import { chosenEntry } from '../../jobs/choose.ts';
import { markRead } from '../../jobs/unread.ts';
import { writePage } from '../../report/html/page.ts';
import { buildReport, withIsoTimes } from '../../report/report.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[id]', "the job, by id or its beginning; by default this project's latest")
    .option('--html', 'write a page with plots and diffs, and print its path')
    .option('--json', 'print JSON')
    .action(async (prefix: string | undefined, { html, json }: { html?: boolean; json?: boolean }) => {
      const entry = chosenEntry(prefix, process.cwd());
      const report = await buildReport(entry, Date.now());
      if (html) show({ id: entry.id, path: await writePage(report) }, json, ({ path }) => path);
      else show(json && withIsoTimes(report), json, () => renderTerminal(report));
      if (entry.verdict) markRead(entry.id);
    });
}
