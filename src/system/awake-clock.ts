import { SECOND } from './clock.ts';

const TICK = SECOND / 5;
/** A gap between two ticks counts for no more than this. The rest of it was a sleep or a freeze. */
const LONGEST_GAP = SECOND;

/**
 * Milliseconds for which this process has been awake, good only for subtracting. Every timeout reads this clock,
 * because on macOS Node's own counts sleep, and a closed lid would be taken for a hang.
 */
export const awakeNow: () => number = /* @__PURE__ */ lazyClock();

/** Aborts after `span` ms awake, and keeps no process alive. Give it to execa as `cancelSignal`, in place of `timeout`. */
export function awakeTimeout(span: number): AbortSignal {
  const timeout = new AbortController();
  const end = awakeNow() + span;
  const look = (): void => {
    const left = end - awakeNow();
    if (left > 0) setTimeout(look, Math.min(left, LONGEST_GAP)).unref();
    else timeout.abort();
  };
  look();
  return timeout.signal;
}

/** Ticks only from its first reading, so a program with no timeout pays nothing. */
function lazyClock(): () => number {
  let total = 0;
  let last: number | undefined;
  return function read(): number {
    const now = performance.now();
    if (last === undefined) setInterval(read, TICK).unref();
    else total += Math.min(now - last, LONGEST_GAP);
    last = now;
    return total;
  };
}
