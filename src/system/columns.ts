import { wrapAnsi } from 'fast-wrap-ansi';
import { oneLine } from './text.ts';

const LABEL = 8;

/** The text as printable lines of at most `width` terminal columns, ending in `…` if `rows` cannot hold it. */
export function wrap(text: string, width: number, rows: number): string[] {
  const flat = oneLine(text, 2 * (width + 1) * (rows + 1));
  const lines = flat ? wrapAnsi(flat, width, { hard: true }).split('\n') : [];
  if (lines.length <= rows) return lines;
  const kept = lines.slice(0, rows - 1);
  // The last line is filled to the brim, so that a long word or path shows its beginning.
  const rest = kept.reduce((left, line) => left.slice(line.length).trimStart(), flat.normalize());
  const [last] = wrapAnsi(rest, width - 1, { hard: true, wordWrap: false }).split('\n');
  return [...kept, `${last}…`];
}

/** Paragraphs beside their labels, wrapped if there is a `width`. A label with no paragraph is left out. */
export function labelled(rows: [label: string, paragraphs: string[]][], width?: number): string {
  const linesOf = (text: string): string[] => (width ? wrap(text, Math.max(width - LABEL, 20), Infinity) : [text]);
  return rows.flatMap(([label, paragraphs]) => beside(`${label}:`, LABEL, paragraphs.flatMap(linesOf))).join('\n');
}

/** The lines, indented by `indent` columns, with the label in front of the first. */
export function beside(label: string, indent: number, lines: string[]): string[] {
  return lines.map((line, index) => (index === 0 ? label : '').padEnd(indent) + line);
}

export function fit(text: string, width: number): string {
  return wrap(text, width, 1).join('');
}
