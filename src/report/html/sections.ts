import { formatDollars, formatTokens } from '../../settings/values/amount.ts';
import { formatClock } from '../../system/clock.ts';
import { LOG_PATH } from '../agent-log.ts';
import type { Report } from '../report.ts';
import { bySize, modelsOf, priceNote, REFUSERS } from '../wording.ts';
import type { Touched } from '../work.ts';
import { fileRow } from './commits.ts';
import { type Content, html } from './markup.ts';

const MOST_ROWS = 300;

export function lastMessage(report: Report): Content {
  const text = report.lastMessage;
  return text && section('Last message', "in the agent's words", html`<blockquote class="prose">${text}</blockquote>`);
}

export function failedVerification({ verification }: Report): Content {
  if (!verification?.failure) return undefined;
  const { command, failure, output } = verification;
  return section(
    'Verify',
    `${command} ${failure}`,
    html`<pre class="command">${output || 'It printed nothing.'}</pre>`,
  );
}

export function nextSteps({ commands }: Report): Content {
  const all = commands.map(
    ({ label, steps }) => html`<p class="label">${label}</p><pre class="command">${steps.join(' &&\n')}</pre>`,
  );
  return all.length > 0 && section('What next', '', all);
}

export function events({ timeline, asOf }: Report): Content {
  const rows = list(
    timeline,
    14,
    ({ at, type, text }) => html`<time>${formatClock(at, asOf)}</time><span class="event ${type}">${text}</span>`,
  );
  return timeline.length > 0 && section('Timeline', '', rows);
}

export function refused({ refusals, asOf }: Report): Content {
  const rows = list(refusals, 4, ({ at, tool, input, reason, by }) => {
    return html`<time>${formatClock(at, asOf)}</time><span><code>${tool !== 'Bash' && `${tool} `}${input}</code><small>By ${REFUSERS[by]}: ${reason}</small></span>`;
  });
  return refusals.length > 0 && section('Refused', '', rows);
}

export function uncommitted({ work, asOf }: Report): Content {
  if (!work?.git) return undefined;
  const rows = list(
    work.uncommitted,
    6,
    ({ status, path }) => html`<code>${path}</code><span class="counts">${statusWord(status)}</span>`,
  );
  const content = work.uncommitted.length > 0 ? rows : html`<p class="label">Nothing.</p>`;
  return section('Uncommitted', `as of ${formatClock(asOf, asOf)}, when this page was made`, content);
}

export function changedFiles({ work }: Report): Content {
  return !!work?.files.length && section('Changed files', '', list(bySize(work.files), 6, fileRow));
}

export function touchedFiles({ work }: Report): Content {
  const shown = (title: string, aside: string, files: Touched[] = []): Content => {
    const rows = list(files, 6, ({ path, change }) => html`<code>${path}</code><span class="counts">${change}</span>`);
    return files.length > 0 && section(title, aside, rows);
  };
  return [
    shown('Ignored files', 'that the job changed or removed', work?.ignored),
    shown('Changed by the job', work?.git ? 'and not committed' : '', work?.outsideCommits),
  ];
}

export function spendByModel(report: Report): Content {
  const models = modelsOf(report);
  const rows = list(
    models,
    6,
    (it) =>
      html`<span>${it.model}</span><span class="counts">${formatTokens(it.tokens)}</span><b class="usd">${formatDollars(it.usd)}</b>`,
  );
  return models.length > 0 && section('Spend by model', '', html`${rows}<p class="label">${priceNote(report)}</p>`);
}

export function agentLog({ log }: Report): Content {
  if (!log) return undefined;
  const aside = `${log.cut ? 'the end of ' : ''}${LOG_PATH}${log.changedSince ? ', changed since the run' : ''}`;
  const parts = log.text.split(/^(## .*)\n?/m).map((part, index) => {
    return index % 2 ? html`<h3>${part.slice(3)}</h3>` : part.trim() && html`<p class="prose">${part.trim()}</p>`;
  });
  return section("The agent's log", aside, html`<div class="card log">${parts}</div>`);
}

function section(title: string, aside: string, content: Content): Content {
  return html`<section><h2>${title} <small>${aside}</small></h2>${content}</section>`;
}

/** The first `open` rows, with the others folded away. */
function list<T>(items: T[], open: number, render: (item: T) => Content): Content {
  const rows = (some: T[]): Content =>
    html`<ul class="rows">${some.map((item) => html`<li>${render(item)}</li>`)}</ul>`;
  if (items.length <= open + 1) return rows(items);
  const cut =
    items.length > MOST_ROWS &&
    html`<p class="label">${items.length - MOST_ROWS} more are cut; <code>--json</code> has all.</p>`;
  return html`${rows(items.slice(0, open))}<details class="more"><summary>${items.length - open} more</summary>${rows(items.slice(open, MOST_ROWS))}${cut}</details>`;
}

function statusWord(status: string): string {
  if (/U|AA|DD/.test(status)) return 'conflict';
  return status.includes('D') ? 'deleted' : /[?A]/.test(status) ? 'new' : 'modified';
}
