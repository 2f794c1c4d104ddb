import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { findSession } from '../../claude/sessions/find-session.ts';
import { agentTask } from '../../claude/transcript/usage-files.ts';
import { meter, type Spend } from '../../meter/meter.ts';
import type { Totals } from '../../meter/prices.ts';
import { loadSettings } from '../../settings/load.ts';
import { formatDollars, formatTokens } from '../../settings/values/amount.ts';
import { Failure } from '../../system/errors.ts';
import { columnWidths, table } from '../../system/table.ts';
import { count, oneLine } from '../../system/text.ts';
import { show } from '../output.ts';

type Options = { session?: string; transcript?: string; json?: boolean };
type Report = Spend & { transcript: string };

const AGENTS_SHOWN = 15;

export function define(command: Command): void {
  command
    .option('--session <id>', 'a session id or its beginning (default: the latest of this folder)')
    .addOption(new Option('--transcript <file>', "a session's .jsonl file").conflicts('session'))
    .option('--json', 'print JSON')
    .action((options: Options) => {
      // The meter passes over a faulty price in the settings. Here the user should hear of it.
      const { prices } = loadSettings();
      const transcript = transcriptOf(options);
      show({ ...meter(transcript), transcript }, options.json, (report) =>
        render(report, Object.keys(prices).length > 0),
      );
    });
}

function transcriptOf({ session, transcript }: Options): string {
  if (transcript === undefined) return findSession({ id: session, cwd: process.cwd() }).transcript;
  if (statSync(transcript, { throwIfNoEntry: false })?.isFile()) return resolve(transcript);
  throw new Failure(`"${transcript}" is not a file. Give a session's .jsonl file, or use --session ID.`);
}

function render(
  { transcript, byModel, byAgent, unknownModels, usdAtExit = 0, ...total }: Report,
  ownPrices: boolean,
): string {
  const dollars = formatDollars(total.usd);
  const lines = [`${dollars} at API prices, ${formatTokens(total.tokens)}`, transcript];
  if (!total.tokens) return lines.join('\n');

  const agents = dearestFirst(byAgent);
  const named = agents.slice(0, AGENTS_SHOWN).map(([agent, totals]) => {
    return row(oneLine(`${agent} ${agentTask(transcript, agent) ?? ''}`, 48), totals);
  });
  const rows = [heading('Model'), ...dearestFirst(byModel).map(([model, totals]) => row(model, totals))];
  lines.push('', table(alignFigures(agents.length > 1 ? [...rows, [], heading('Agent'), ...named] : rows)));
  if (agents.length > AGENTS_SHOWN) {
    lines.push(`and ${count(agents.length - AGENTS_SHOWN, 'cheaper agent')}; --json lists all`);
  }
  if (!ownPrices && usdAtExit - total.usd >= 0.01) {
    const own = `Claude Code counted ${formatDollars(usdAtExit)} by its last exit.`;
    lines.push('', `${own} That includes web searches, /btw and /goal's checks, which no transcript lists.`);
  }
  if (unknownModels.length) {
    const fix = `overtime-ctl config set prices '{"MODEL": {"input": 3, "output": 15}}'`;
    lines.push('', `No price is known for ${unknownModels.join(', ')}, so the dearest is used. To set one: ${fix}`);
  }
  return lines.join('\n');
}

function dearestFirst(groups: Record<string, Totals>): [string, Totals][] {
  return Object.entries(groups).sort(([, a], [, b]) => b.usd - a.usd);
}

function heading(name: string): string[] {
  return [name, 'Input', 'Output', 'Cache read', 'Cache write', 'Cost'];
}

function row(name: string, { input, output, cacheRead, cacheWrite, usd }: Totals): string[] {
  const grouped = (tokens: number): string => String(tokens).replace(/\B(?=(\d{3})+$)/g, ',');
  return [name, ...[input, output, cacheRead, cacheWrite].map(grouped), `$${usd.toFixed(usd < 0.01 ? 4 : 2)}`];
}

function alignFigures(rows: string[][]): string[][] {
  const widths = columnWidths(rows);
  return rows.map((cells) => cells.map((cell, column) => (column ? cell.padStart(widths[column] ?? 0) : cell)));
}
