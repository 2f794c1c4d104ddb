import stringWidth from 'fast-string-width';

/** Rows as left-aligned columns. */
export function table(rows: string[][]): string {
  const widths = columnWidths(rows);
  const line = (row: string[]): string =>
    row.map((cell, column) => cell + ' '.repeat((widths[column] ?? 0) - stringWidth(cell))).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

export function columnWidths(rows: string[][]): number[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => {
      widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell));
    });
  }
  return widths;
}
