import { printable } from '../system/text.ts';

/** Prints a result: the record itself under `--json`, else its rendering. */
export function show<T>(record: T, json: boolean | undefined, render: (record: T) => string): void {
  process.stdout.write(`${json ? JSON.stringify(record, null, 2) : printable(render(record))}\n`);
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
