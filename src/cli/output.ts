import { printable } from '../system/text.ts';

/** Prints a result: the record itself under `--json`, else its rendering. */
export function show<T>(record: T, json: boolean | undefined, render: (record: T) => string): void {
  process.stdout.write(`${json ? JSON.stringify(record, null, 2) : printable(render(record))}\n`);
}
