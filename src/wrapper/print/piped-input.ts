import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { isatty } from 'node:tty';
import type { Program } from '../real-claude.ts';

const FROM_FILE = 'exec <"$0/input" && rm -r "$0" && exec "$@"';

/** The command that gives the program what was piped to the wrapper. node-pty hands on no descriptor, so it goes by a file. */
export async function withPipedInput(program: Program, args: string[]): Promise<[Program, string[]]> {
  if (isatty(0)) return [program, args];
  const input = await buffer(process.stdin);
  const dir = mkdtempSync(join(tmpdir(), 'overtime-input-'));
  writeFileSync(join(dir, 'input'), input);
  return [{ ...program, file: '/bin/sh' }, ['-c', FROM_FILE, dir, program.file, ...args]];
}
