import { spawn } from 'node:child_process';
import { SECOND } from '../system/clock.ts';

const PATIENCE = 4 * SECOND;
const LONGEST_OUTPUT = 64 * 1024;

/** What the user's own status line prints, or has printed by the time it is given up on. Never rejects. */
export function runBeside(command: string, input: string): Promise<string> {
  return new Promise((resolve) => {
    // Without the variable, a command that calls overtime's status line in turn cannot go round for ever.
    const env = { ...process.env, OVERTIME_STATUS_BESIDE: undefined };
    const child = spawn('/bin/sh', ['-c', command], { env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
    let output = '';
    const finish = (): void => {
      clearTimeout(deadline);
      process.off('SIGTERM', abandon);
      child.stdout.destroy();
      resolve(output.slice(0, LONGEST_OUTPUT).trimEnd());
    };
    // The whole group goes, or a pipeline that hangs would pile up with every refresh.
    const abandon = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // It ended meanwhile.
      }
      finish();
    };
    let deadline = setTimeout(abandon, PATIENCE);
    process.once('SIGTERM', abandon);
    child.on('error', finish).on('close', finish);
    // A refresher that it left in the background may hold the pipe open, and is none of our business.
    child.on('exit', () => {
      clearTimeout(deadline);
      deadline = setTimeout(finish, 100).unref();
    });
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      if (output.length > LONGEST_OUTPUT) abandon();
    });
    child.stdin.on('error', () => {}).end(input);
  });
}
