import { oneLine } from './text.ts';

const LABEL = 8;
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}\p{Emoji_Presentation}]/u;

/** The text as printable lines of at most `width` terminal columns, ending in `…` if `rows` cannot hold it. */
export function wrap(text: string, width: number, rows: number): string[] {
  const lines: string[] = [];
  let rest = oneLine(text, (width + 1) * (rows + 1));
  while (rest && lines.length < rows) {
    const last = lines.length === rows - 1;
    const fitting = leading(rest, width);
    if (fitting === rest) return [...lines, rest];
    if (last) return [...lines, `${leading(rest, width - 1).trimEnd()}…`];
    const space = rest.lastIndexOf(' ', fitting.length);
    const end = space > 0 ? space : fitting.length;
    lines.push(rest.slice(0, end));
    rest = rest.slice(end).trimStart();
  }
  return lines;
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

/** Rows as left-aligned columns. */
export function table(rows: string[][]): string {
  const widths = columnWidths(rows);
  const line = (row: string[]): string => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function columnWidths(rows: string[][]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, cell.length);
    });
  }
  return widths;
}

function leading(text: string, width: number): string {
  let [columns, length] = [0, 0];
  for (const character of text) {
    columns += WIDE.test(character) ? 2 : 1;
    if (columns > width) break;
    length += character.length;
  }
  return text.slice(0, length);
}
