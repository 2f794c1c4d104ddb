import { parseEvent } from '../../claude/stream/stream.ts';
import { limitInRecord } from '../../limits/structured.ts';

/** The stdout of one `claude -p`, on its way to ours. What may turn out to report a limit is held back. */
export type Output = {
  /** Returns what can be passed on now. */
  take(chunk: Buffer): Buffer;
  /** What is still held when the run has ended. */
  rest(): Buffer;
};

/** Text and JSON come in one piece at the end, so holding them delays nothing. */
export function wholeOutput(): Output {
  const held: Buffer[] = [];
  return {
    take(chunk) {
      held.push(chunk);
      return Buffer.alloc(0);
    },
    rest: () => Buffer.concat(held),
  };
}

/** Events pass as they come. A resumed run's opening is left out, so that the stream has one start and one result. */
export function streamOutput(resumed: boolean): Output {
  const held: Buffer[] = [];
  const partial: Buffer[] = [];
  let opening = resumed;
  const pass = (line: Buffer): Buffer[] => {
    const event = parseEvent(line.toString());
    if (opening && event?.type === 'system') {
      opening = event.subtype !== 'init';
      return [];
    }
    held.push(line);
    const wentOn = event?.type === 'assistant' || event?.type === 'stream_event' || event?.type === 'user';
    return limitInRecord(event, Date.now()) || (held.length > 1 && !wentOn) ? [] : held.splice(0);
  };
  return {
    take(chunk) {
      const ready: Buffer[] = [];
      let start = 0;
      for (let end = chunk.indexOf('\n'); end >= 0; end = chunk.indexOf('\n', start)) {
        ready.push(...pass(Buffer.concat([...partial.splice(0), chunk.subarray(start, end + 1)])));
        start = end + 1;
      }
      partial.push(chunk.subarray(start));
      return Buffer.concat(ready);
    },
    rest: () => Buffer.concat([...held, ...partial]),
  };
}
