import { formatAmount, formatDollars, formatTokens } from '../../settings/values/amount.ts';
import { formatClock, formatSpan } from '../../system/clock.ts';
import { count } from '../../system/text.ts';
import type { Report } from '../report.ts';
import { timeIn } from '../wording.ts';
import { lineCounts } from './commits.ts';
import { type Content, html } from './markup.ts';

/** The night in four numbers. */
export function figures({ spans, work, spend, refusals, caps, billing, asOf }: Report): Content {
  const runs = spans.filter(({ kind }) => kind === 'run').length;
  if (runs === 0) return undefined;
  const figure = (label: string, value: Content, detail: Content): Content =>
    html`<div><dt>${label}</dt><dd><b>${value}</b>${detail}</dd></div>`;
  const deadline = caps?.deadline && `, cap at ${formatClock(caps.deadline, asOf)}`;
  const budget = caps?.budgets.map((cap) => `, cap ${formatAmount(cap)}`);
  return html`<dl class="figures">${[
    figure('Worked', formatSpan(timeIn(spans, 'run')), [`in ${count(runs, 'run')}`, deadline]),
    work?.git && figure('Commits', work.count, [count(work.files.length, 'file'), ' ', lineCounts(work.files)]),
    spend &&
      figure(billing === 'subscription' ? 'List-price equivalent' : 'Spend', formatDollars(spend.usd), [
        formatTokens(spend.tokens),
        budget,
      ]),
    figure('Refused', refusals.length, `${refusals.filter(({ by }) => by === 'guard').length} by the guard`),
  ]}</dl>`;
}
