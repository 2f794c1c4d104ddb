import { readSync, writeSync } from 'node:fs';
import { type IPty, spawn } from '@lydell/node-pty';
import { codeOf } from '../../system/errors.ts';
import { signal } from '../../system/processes.ts';
import type { Exit } from '../child.ts';
import type { Program } from '../real-claude.ts';

export type Size = { cols: number; rows: number };
export type Pty = {
  pid: number;
  ended: Promise<Exit>;
  write(keys: Buffer | string): void;
  resize(size: Size): void;
  /** To the program and whatever it has in the foreground, as a terminal would send it. */
  signalGroup(name: NodeJS.Signals): void;
};

/** What node-pty has on Unix but leaves out of its types. */
type UnixPty = IPty & { fd: number; on(event: 'end' | 'close', listener: () => void): void };

/** Runs a program in a pseudo-terminal, with no byte changed or lost in either direction. */
export function openPty({ file, env }: Program, args: string[], size: Size, onOutput: (chunk: Buffer) => void): Pty {
  const child = spawn(file, args, { ...size, env, encoding: null }) as UnixPty;
  const unsent: Buffer[] = [];
  let open = true;
  child.onData((chunk) => onOutput(chunk as unknown as Buffer));
  child.on('end', () => drain(child.fd, onOutput));
  child.on('close', () => {
    open = false;
  });

  // node-pty's own write blocks, which deadlocks a long paste against a program that is printing.
  const send = (): void => {
    try {
      for (let keys = unsent[0]; open && keys; keys = unsent[0]) {
        const sent = writeSync(child.fd, keys);
        if (sent < keys.length) unsent[0] = keys.subarray(sent);
        else unsent.shift();
      }
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') setTimeout(send, 1);
      else open = false;
    }
  };
  return {
    pid: child.pid,
    ended: new Promise((resolve) => child.onExit(({ exitCode, signal = 0 }) => resolve({ code: exitCode, signal }))),
    write(keys) {
      if (unsent.push(Buffer.from(keys)) === 1) send();
    },
    resize({ cols, rows }) {
      if (open) child.resize(cols, rows);
    },
    signalGroup: (name) => void signal(-child.pid, name),
  };
}

/** libuv takes a short read after a hang-up for the end, though a terminal hands its output over 4 KB at a time. */
function drain(fd: number, onOutput: (chunk: Buffer) => void): void {
  for (;;) {
    const chunk = Buffer.allocUnsafe(4096);
    let length = 0;
    try {
      length = readSync(fd, chunk);
    } catch {
      // EIO is how a terminal says that there is no more.
    }
    if (length === 0) return;
    onOutput(chunk.subarray(0, length));
  }
}
