import { setTimeout as sleep } from 'node:timers/promises';

/** Asks until the answer is truthy or `timeout` ms have passed, and returns the last answer. */
export async function waitFor<T>(ask: () => T | Promise<T>, timeout: number, interval = 25): Promise<T> {
  const deadline = performance.now() + timeout;
  for (;;) {
    const answer = await ask();
    if (answer || performance.now() >= deadline) return answer;
    await sleep(interval);
  }
}
