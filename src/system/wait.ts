import { setTimeout as sleep } from 'node:timers/promises';
import { awakeNow } from './awake-clock.ts';

/** Asks until the answer is truthy or `timeout` ms have passed awake, and returns the last answer. */
export async function waitFor<T>(ask: () => T | Promise<T>, timeout: number, interval = 25): Promise<T> {
  const deadline = awakeNow() + timeout;
  for (;;) {
    const answer = await ask();
    if (answer || awakeNow() >= deadline) return answer;
    await sleep(interval);
  }
}
