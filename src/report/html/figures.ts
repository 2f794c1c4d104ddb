import { formatAmount, formatDollars, formatTokens } from '../../settings/values/amount.ts';
import { formatClock, formatSpan } from '../../system/clock.ts';
import { count } from '../../system/text.ts';
import type { Report } from '../report.ts';
import { REFUSERS, timeIn } from '../wording.ts';
import type { Work } from '../work.ts';
import { lineCounts } from './changes.ts';
import { type Content, html } from './markup.ts';

/** The night in four numbers. */
export function figures({ spans, work, spend, refusals, caps, billing, asOf }: Report): Content {
  const runs = spans.filter(({ kind }) => kind === 'run').length;
  if (runs === 0) return undefined;
  const deadline = caps?.deadline && `, cap at ${formatClock(caps.deadline, asOf)}`;
  const budget = caps?.budgets.map((cap) => `, cap ${formatAmount(cap)}`);
  return html`<dl class="figures">${[
    figure('Worked', formatSpan(timeIn(spans, 'run')), [`in ${count(runs, 'run')}`, deadline]),
    work && changes(work),
    spend &&
      figure(billing === 'subscription' ? 'List-price equivalent' : 'Spend', formatDollars(spend.usd), [
        formatTokens(spend.tokens),
        budget,
      ]),
    figure('Refused', refusals.length, refusers(refusals)),
  ]}</dl>`;
}

function figure(label: string, value: Content, detail: Content): Content {
  return html`<div><dt>${label}</dt><dd><b>${value}</b>${detail}</dd></div>`;
}

function changes({ git, count: commits, files, outsideCommits: { length: left } }: Work): Content {
  if (!git || (commits === 0 && left > 0))
    return figure(git ? 'Uncommitted' : 'Changed', count(left, 'file'), git ? 'no commits' : 'outside git');
  return figure('Commits', commits, [
    count(files.length, 'file'),
    ' ',
    lineCounts(files),
    left > 0 && `, ${left} uncommitted`,
  ]);
}

function refusers(refusals: Report['refusals']): string {
  const names = refusals.map(({ by }) => REFUSERS[by]);
  return [...new Set(names)].map((name) => `${names.filter((one) => one === name).length} by ${name}`).join(', ');
}
