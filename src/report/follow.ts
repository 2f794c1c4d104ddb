import { createReadStream, existsSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { learnSecretsOf } from '../jobs/blanking.ts';
import { readEvents } from '../jobs/events.ts';
import { type LogEntry, parseLogEntry } from '../jobs/log.ts';
import { outcomeOf } from '../jobs/outcome.ts';
import { readEntry } from '../jobs/store.ts';
import { readVerdict } from '../jobs/verdict.ts';
import { redact, redactRecord } from '../secrets/redact.ts';
import { jobDir, jobFile } from '../state/paths.ts';
import { narrate } from './narration.ts';

export type Line = LogEntry | { at: number; type: 'job'; text: string };

const RESULT_LINES = 6;

/** A job's own events and its agent's log, merged in time. With `follow`, until the job has ended. */
export async function* followJob(id: string, follow: boolean): AsyncGenerator<Line> {
  const log = jobFile(id, 'run.jsonl');
  const { job } = readEntry(id);
  if (job) learnSecretsOf(job);
  let [offset, eventsSeen] = [0, 0];
  while (existsSync(jobDir(id))) {
    const verdict = readVerdict(id);
    const fresh = existsSync(log) ? await buffer(createReadStream(log, { start: offset })) : Buffer.alloc(0);
    const whole = fresh.subarray(0, fresh.lastIndexOf('\n') + 1);
    offset += whole.length;
    const events = narrate(readEvents(id), verdict).slice(eventsSeen);
    eventsSeen += events.length;

    const lines: Line[] = [
      ...whole
        .toString()
        .split('\n')
        .flatMap((line) => parseLogEntry(line) ?? []),
      ...events.flatMap(({ at, sentence }) => (sentence ? { at, type: 'job' as const, text: sentence } : [])),
    ];
    // The job may have learnt of a secret only after it was logged.
    yield* redactRecord(lines.sort((a, b) => a.at - b.at));
    if (verdict)
      yield {
        at: verdict.at,
        type: 'job',
        text: `${verdict.state === 'cancelled' ? '' : `Ended as ${verdict.state}: `}${redact(outcomeOf(readEntry(id)) ?? '')}`,
      };
    if (verdict || !follow) return;
    await sleep(250);
  }
}

export function renderLine(line: Line): string {
  const time = new Date(line.at).toTimeString().slice(0, 8);
  const mark = { job: '==', say: '  ', call: ' $', result: ' <', error: ' !', stderr: ' !' }[line.type];
  const who = line.type !== 'job' && line.subagent ? '[subagent] ' : '';
  const tool = line.type === 'call' && line.tool !== 'Bash' ? `${line.tool} ` : '';
  const rows = line.text.trimEnd().split('\n');
  const cut = line.type === 'result' && rows.length > RESULT_LINES ? [...rows.slice(0, RESULT_LINES - 1), '…'] : rows;
  return `${time} ${mark} ${who}${tool}${cut.join(`\n${' '.repeat(12)}`)}`;
}
