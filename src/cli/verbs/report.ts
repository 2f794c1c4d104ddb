import { type Command, Option } from 'commander';
import { chosenEntry } from '../../jobs/choose.ts';
import { allEntries, type Entry } from '../../jobs/store.ts';
import { markRead } from '../../jobs/unread.ts';
import { writeNightPage } from '../../report/html/night-page.ts';
import { writePage } from '../../report/html/page.ts';
import { describeLeftOver, readLeftOver } from '../../report/left-over.ts';
import { markNightRead } from '../../report/night.ts';
import { buildNightReport } from '../../report/night-report.ts';
import { renderNight } from '../../report/night-terminal.ts';
import { buildReport, withIsoTimes } from '../../report/report.ts';
import { renderTerminal } from '../../report/terminal.ts';
import { Misuse } from '../../system/errors.ts';
import { show } from '../output.ts';

type Flags = { all?: boolean; html?: boolean; uncommitted?: boolean; json?: boolean };

export function define(command: Command): void {
  command
    .argument('[id]', "the job, by id or its beginning; by default this project's latest")
    .option('-a, --all', 'the whole night, in every project')
    .option('--html', 'write a page with plots and diffs, and print its path')
    .addOption(
      new Option('--uncommitted', 'print the diff of what the job left uncommitted').conflicts(['all', 'html']),
    )
    .option('--json', 'print JSON')
    .action((prefix: string | undefined, flags: Flags) => {
      if (flags.all && prefix !== undefined) throw new Misuse("Give a job's id or --all, not both.");
      return flags.all ? reportNight(flags) : reportJob(chosenEntry(prefix, process.cwd()), flags);
    });
}

async function reportJob(entry: Entry, { html, uncommitted, json }: Flags): Promise<void> {
  if (uncommitted) return show(entry.job ? await readLeftOver(entry.job) : [], json, describeLeftOver);
  const report = await buildReport(entry, Date.now());
  if (html) show({ id: entry.id, path: await writePage(report, entry.job) }, json, ({ path }) => path);
  else show(json && withIsoTimes(report), json, () => renderTerminal(report));
  if (entry.verdict) markRead(entry.id);
}

async function reportNight({ html, json }: Flags): Promise<void> {
  const all = allEntries();
  const night = await buildNightReport(all, Date.now());
  if (html) show({ path: await writeNightPage(night, all) }, json, ({ path }) => path);
  else show(json && withIsoTimes(night), json, () => renderNight(night));
  markNightRead(all);
}
