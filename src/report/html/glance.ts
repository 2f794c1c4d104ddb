import { fromHome } from '../../system/paths.ts';
import type { Command } from '../commands.ts';
import type { Report } from '../report.ts';
import { stateOf, whenOf, whyOf } from '../wording.ts';
import { type Content, html } from './markup.ts';

// What a job's page and its card in the night's page both begin with.

const OUTPUT_LINES = 12;

/** The class that colours a job. Only a checked job is green. */
export function toneOf({ state, verified, continuedBy, work }: Report): string {
  if (work?.undone) return 'undone';
  if (state === 'done') return verified ? 'checked' : 'unchecked';
  return continuedBy ? 'continued' : state;
}

export function badge(report: Report): Content {
  return html`<b class="state ${toneOf(report)}">${stateOf(report)}</b>`;
}

export function facts(report: Report): Content {
  const { id, checkout, project, branch } = report;
  const folder = checkout ?? project;
  const all = [folder && fromHome(folder), branch, `job ${id}`, whenOf(report).replace(/ \(.*/, '')];
  return html`<p class="facts">${badge(report)}${all.map((fact) => !!fact && html`<span>${fact}</span>`)}</p>`;
}

export function alert(text: string | undefined): Content {
  return text && html`<p class="alert" role="alert">${text}</p>`;
}

/** The outcome or the question, the check's output if that failed, and the remedy. */
export function verdict(report: Report): Content {
  const { question, remedy, verification } = report;
  const output = verification?.output.trimEnd().split('\n').slice(-OUTPUT_LINES).join('\n');
  return [
    question && remedy
      ? html`<p class="asks">The agent asks</p><p class="why question">${withCode(question)}</p>`
      : html`<p class="why">${withCode(whyOf(report))}</p>`,
    verification?.failure &&
      html`<p class="label">The end of the output of <code>${verification.command}</code></p><pre class="output">${output || 'It printed nothing.'}</pre>`,
    remedy && command({ label: remedy.advice, steps: [remedy.command] }),
  ];
}

export function notes(report: Report): Content {
  return report.notes.map((note) => html`<p class="note">${withCode(note)}</p>`);
}

/** Tab selects the text of an input, so it can be copied with no script. The `pre` is for the eye, as it can wrap. */
export function command({ label, steps }: Pick<Command, 'label' | 'steps'>): Content {
  const text = steps.join(' && ');
  return html`<div class="step"><p class="label">${withCode(label)}</p><div class="command"><pre aria-hidden="true">${text}</pre><input readonly aria-label="${label}" value="${text}"></div></div>`;
}

function withCode(text: string): Content {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}
