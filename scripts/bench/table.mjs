// A table is { title, note, cells }. A cell is { name, column, value, cpu, unit, limit }: `value` is by the clock,
// `cpu` the same by processor time, and `limit` a target such as '≤ 1.3'.

const MEETS = { '≤': (a, b) => a <= b, '<': (a, b) => a < b, '≥': (a, b) => a >= b };

export function renderTable({ title, note, cells }) {
  const distinct = (key) => [...new Set(cells.map((cell) => cell[key]))];
  const columns = distinct('column');
  const rows = distinct('name').map((name) => {
    const own = cells.filter((cell) => cell.name === name);
    const figures = columns.map((column) => own.find((cell) => cell.column === column)).map(marked);
    const targets = new Set(own.flatMap(({ limit }) => limit ?? []));
    return [`${name}, ${own[0].unit}`, ...figures, [...targets].join('; ')];
  });
  const head = ['', ...columns.map((column) => column ?? 'Measured'), 'Target'];
  const lines = [head, head.map((_, index) => (index ? '--:' : '---')), ...rows].map((row) => `| ${row.join(' | ')} |`);
  return [`### ${title}`, note, lines.join('\n')].filter(Boolean).join('\n\n');
}

export function missesIn({ title, cells }) {
  return cells.filter(misses).map((cell) => {
    const where = [title, cell.name, cell.column].filter(Boolean).join(', ');
    return `${where}: ${figure(cell)} ${cell.unit}, against ${cell.limit}`;
  });
}

function misses({ value, limit }) {
  if (!limit) return false;
  const [sign, bound] = limit.split(' ');
  return !MEETS[sign](Number(rounded(value)), Number(bound));
}

function marked(cell) {
  if (!cell) return '';
  return misses(cell) ? `**${figure(cell)}**` : figure(cell);
}

function figure({ value, cpu }) {
  return cpu === undefined ? rounded(value) : `${rounded(value)} (${rounded(cpu)})`;
}

function rounded(value) {
  return value.toFixed(Number.isInteger(value) ? 0 : Math.abs(value) < 10 ? 2 : value < 100 ? 1 : 0);
}
