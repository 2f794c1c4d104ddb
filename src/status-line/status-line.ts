import { messageOf } from '../system/errors.ts';
import { readStdin, writeStdout } from '../system/stdio.ts';
import { oneLine } from '../system/text.ts';
import { readGauge } from '../usage/gauge.ts';
import { parseStatusInput } from '../usage/status-input.ts';
import { raiseWarning } from '../usage/warning.ts';
import { jobHeadline } from './headline.ts';
import { statusText } from './text.ts';

main(readStdin(), process.env.OVERTIME_STATUS_BESIDE, Date.now());

/** Starting other programs is seldom needed, so its modules are loaded only then. */
async function main(payload: string, beside: string | undefined, now: number): Promise<void> {
  const theirs = beside && (await import('./beside.ts')).runBeside(beside, payload);
  let line: string;
  let warning: string | undefined;
  try {
    const input = parseStatusInput(payload);
    const { sessionId: id } = input;
    const gauge = readGauge(input, now);
    const job = id && jobHeadline(id, now);
    line = statusText(gauge, job, now, !process.env.NO_COLOR);
    warning = id && raiseWarning(id, gauge, now);
  } catch (error) {
    line = `OT: ${oneLine(messageOf(error), 160)}`;
  }
  const sent = warning && (await import('../jobs/announce.ts')).announce('warning', undefined, warning);
  const above = theirs && (await theirs);
  // Their last colour must not run on into our line.
  writeStdout(above ? `${above}${above.includes('\x1b') ? '\x1b[0m' : ''}\n${line}\n` : `${line}\n`);
  if (sent) await sent;
}
