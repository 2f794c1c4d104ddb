import { existsSync } from 'node:fs';
import { parseStatusInput } from '../claude/status-input.ts';
import { readGauge } from '../spend/gauge.ts';
import { raiseWarning } from '../spend/warning.ts';
import { sessionFile } from '../state/paths.ts';
import { messageOf } from '../system/errors.ts';
import { readStdin, writeStdout } from '../system/stdio.ts';
import { oneLine } from '../system/text.ts';
import { statusText } from './shared/status-text.ts';

main(readStdin(), process.env.OVERTIME_STATUS_BESIDE, Date.now());

/** What is seldom needed is loaded only then, and most refreshes await nothing. */
async function main(payload: string, beside: string | undefined, now: number): Promise<void> {
  const theirs = beside && (await import('./shared/status-beside.ts')).runBeside(beside, payload);
  let line: string;
  let warning: string | undefined;
  try {
    const input = parseStatusInput(payload);
    const { sessionId: id } = input;
    const gauge = readGauge(input, now);
    const job = id && hasJob(id) ? (await import('../jobs/headline.ts')).jobHeadline(id, now) : undefined;
    line = statusText(gauge, job, now, !process.env.NO_COLOR);
    warning = id && raiseWarning(id, gauge, now);
  } catch (error) {
    line = `OT: ${oneLine(messageOf(error), 160)}`;
  }
  const sent = warning && (await import('./shared/status-warning.ts')).sendWarning(warning);
  const above = theirs && (await theirs);
  // Their last colour must not run on into our line.
  writeStdout(above ? `${above}${above.includes('\x1b') ? '\x1b[0m' : ''}\n${line}\n` : `${line}\n`);
  if (sent) await sent;
  // Quicker than Node's own winding down.
  process.exit();
}

function hasJob(sessionId: string): boolean {
  return existsSync(sessionFile(sessionId, 'job.json'));
}
