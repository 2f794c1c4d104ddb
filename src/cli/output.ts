import { codeOf } from '../system/errors.ts';
import { writeStdout } from '../system/stdio.ts';
import { printable } from '../system/text.ts';

/** Prints a result: the record itself under `--json`, else its rendering. */
export function show<T>(record: T, json: boolean | undefined, render: (record: T) => string): void {
  print(json ? JSON.stringify(record, null, 2) : printable(render(record)));
}

/** Prints a line. False once the reader has left, as `head` does; the command still finishes its work. */
export function print(line: string): boolean {
  try {
    writeStdout(`${line}\n`);
    return true;
  } catch (error) {
    if (codeOf(error) !== 'EPIPE') throw error;
    return false;
  }
}
