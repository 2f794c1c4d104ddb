import { codeOf } from '../system/errors.ts';
import { writeStdout } from '../system/stdio.ts';
import { printable } from '../system/text.ts';

/** Prints a result: the record itself under `--json`, else its rendering. */
export function show<T>(record: T, json: boolean | undefined, render: (record: T) => string): void {
  print(json ? asJson(record, 2) : printable(render(record)));
}

/** JSON that is safe on a terminal: `JSON.stringify` leaves C1 codes, line separators and marks of direction raw. */
export function asJson(record: unknown, indent?: number): string {
  return (JSON.stringify(record, null, indent) ?? 'null').replace(
    /[\u007f-\u009f\u2028\u2029\p{Bidi_Control}]/gu,
    (code) => `\\u${code.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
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
