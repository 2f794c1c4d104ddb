import { AGENT_LOG } from '../../git/own-files.ts';
import { formatDollars, formatTokens } from '../../settings/values/amount.ts';
import { formatClock } from '../../system/clock.ts';
import { clip } from '../../system/text.ts';
import type { Report } from '../report.ts';
import { bySize, modelsOf, priceNote, REFUSERS } from '../wording.ts';
import { fileRow } from './changes.ts';
import { command } from './glance.ts';
import { type Content, html } from './markup.ts';

const MOST_ROWS = 300;
/** Eight lines. */
const OPENING = /^(?:[^\n]*\n?){0,8}/;
const LONGEST_OPENING = 600;

export function lastMessage({ lastMessage: text }: Report): Content {
  return text && section('Last message', "in the agent's words", quote(text));
}

/** Unless the headline is all of it. */
export function wholeTask({ task, taskText }: Report): Content {
  return taskText && taskText.trim() !== task && section('The task', '', quote(taskText));
}

export function nextSteps({ commands }: Report): Content {
  return commands.length > 0 && section('What next', '', commands.map(command));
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
  if (!work?.uncommitted?.length) return undefined;
  const rows = list(
    work.uncommitted,
    6,
    ({ status, path }) => html`<code>${path}</code><span class="counts">${statusWord(status)}</span>`,
  );
  return section('Uncommitted now', `at ${formatClock(asOf, asOf)}, whoever changed them`, rows);
}

export function changedFiles({ work }: Report): Content {
  return !!work?.files.length && section('Committed files', '', list(bySize(work.files), 6, fileRow));
}

export function ignoredFiles({ work }: Report): Content {
  const files = work?.ignored ?? [];
  const rows = list(files, 6, ({ path, change }) => html`<code>${path}</code><span class="counts">${change}</span>`);
  return files.length > 0 && section('Ignored files', 'that the job changed or removed', rows);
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
  const aside = `${log.cut ? 'the end of ' : ''}${AGENT_LOG}${log.changedSince ? ', changed since the run' : ''}`;
  const parts = log.text.split(/^(## .*)\n?/m).map((part, index) => {
    return index % 2 ? html`<h3>${part.slice(3)}</h3>` : part.trim() && html`<p class="prose">${part.trim()}</p>`;
  });
  return section("The agent's log", aside, html`<div class="card log">${parts}</div>`);
}

function section(title: string, aside: string, content: Content): Content {
  return html`<section><h2>${title} <small>${aside}</small></h2>${content}</section>`;
}

/** The opening of a long text, with the whole folded away. */
function quote(text: string): Content {
  const opening = clip(OPENING.exec(text)?.[0] ?? '', LONGEST_OPENING);
  const whole = html`<blockquote class="prose">${text}</blockquote>`;
  if (opening === text) return whole;
  return html`<div class="long"><blockquote class="prose">${opening.trimEnd()}</blockquote><details class="more"><summary>All of it</summary>${whole}</details></div>`;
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
