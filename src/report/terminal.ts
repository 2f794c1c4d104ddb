import { beside, fit, wrap } from '../system/columns.ts';
import type { Command } from './commands.ts';
import { leakWarning } from './leaks.ts';
import type { Report } from './report.ts';
import { sectionsOf } from './terminal-sections.ts';
import { placeOf, stateOf, whenOf, whyOf } from './wording.ts';

const ROWS = 40;
const LABEL = 10;
const LONGEST_SECTION = 8;

/** The report on one screen: the sections shrink together until it fits. Only a command may be wider than `width`. */
export function renderTerminal(report: Report, width = 80): string {
  const { id, task, question, notes, commands, remedy, work } = report;
  const head = [
    ...wrap(leakWarning(work?.leaks) ?? '', width, 3),
    fit(task ? `${stateOf(report)}: ${task}` : stateOf(report), width),
    ...wrap([`Job ${id}`, whenOf(report), placeOf(report)].filter(Boolean).join(', '), width, 2),
    ...wrap(question && remedy ? `It asks: ${question}` : whyOf(report), width, 4),
    ...(remedy ? commandLines({ label: remedy.advice, steps: [remedy.command] }, width) : []),
    ...notes.flatMap((note) => wrap(note, width, 2)),
  ];
  const foot = commands.flatMap((command) => commandLines(command, width));
  const bodyOf = (rows: number): string[] =>
    sectionsOf(report, width - LABEL, rows).flatMap(([label, lines]) => beside(label, LABEL, lines));

  let body = bodyOf(LONGEST_SECTION);
  for (let rows = LONGEST_SECTION - 1; rows >= 2 && head.length + body.length + foot.length + 2 > ROWS; rows--) {
    body = bodyOf(rows);
  }
  return [head, body, foot]
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}

/** A shell reads on after a line that ends in `&&`, so the lines can be pasted as they stand. */
export function commandLines({ label, steps }: Pick<Command, 'label' | 'steps'>, width: number): string[] {
  const lines: string[] = [];
  steps.forEach((step, index) => {
    const piece = index < steps.length - 1 ? `${step} &&` : step;
    const joined = `${lines.at(-1)} ${piece}`;
    if (index > 0 && joined.length <= width) lines[lines.length - 1] = joined;
    else lines.push(`  ${piece}`);
  });
  return [`${label}:`, ...lines];
}
