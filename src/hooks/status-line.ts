import { existsSync } from 'node:fs';
import { parseStatusInput } from '../claude/status-input.ts';
import { readGauge } from '../spend/gauge.ts';
import { raiseWarning } from '../spend/warning.ts';
import { messageOf } from '../system/errors.ts';
import { sessionDir } from '../system/folders.ts';
import { readStdin, writeStdout } from '../system/stdio.ts';
import { oneLine } from '../system/text.ts';
import { statusText } from './shared/status-text.ts';

keepBytecode();

main(readStdin(), process.env.OVERTIME_STATUS_BESIDE);

async function main(payload: string, beside: string | undefined): Promise<void> {
  // Loaded only when needed: node:child_process alone would double the cost of a refresh.
  const theirs = beside && (await import('./shared/status-beside.ts')).runBeside(beside, payload);
  const { line, warning } = await ours(payload, Date.now());
  const sent = warning && (await import('./shared/status-warning.ts')).sendWarning(warning);
  const above = await theirs;
  // Their last colour must not run on into our line.
  writeStdout(above ? `${above}${above.includes('\x1b') ? '\x1b[0m' : ''}\n${line}\n` : `${line}\n`);
  await sent;
  // Quicker than Node's own winding down.
  process.exit();
}

async function ours(payload: string, now: number): Promise<{ line: string; warning?: string }> {
  try {
    const input = parseStatusInput(payload);
    const { sessionId } = input;
    const gauge = readGauge(input, now);
    const line = statusText(gauge, sessionId && (await headlineOf(sessionId, now)), now, !process.env.NO_COLOR);
    return { line, warning: sessionId && raiseWarning(sessionId, gauge, now) };
  } catch (error) {
    return { line: `OT: ${oneLine(messageOf(error), 160)}` };
  }
}

/** Most sessions have no job, and need not load what reads one. */
async function headlineOf(sessionId: string, now: number): Promise<string | undefined> {
  if (!existsSync(`${sessionDir(sessionId)}/job.json`)) return undefined;
  return (await import('../jobs/headline.ts')).jobHeadline(sessionId, now);
}
