import type { Command } from 'commander';
import { findEntry } from '../../jobs/store.ts';
import { parseWhen, readWhen } from '../../settings/values/when.ts';
import { Misuse } from '../../system/errors.ts';
import { type JobFlags, refuseLongTask, termsFrom, withTermOptions } from '../schedule/job-options.ts';
import type { TaskRequest } from './add.ts';

export type TaskFlags = JobFlags & { at?: string[]; first?: boolean; after?: string; here?: boolean };

/** In words. */
const LONGEST_TIME = 8;

/** The arguments that `/overtime add` and `add` share. */
export function withTaskOptions(command: Command): Command {
  return withTermOptions(
    command
      .argument('[task...]', 'what to do; - reads it from standard input')
      .option('--at <when...>', 'such as now, 2h or 3am; by default with the tasks already queued, else at the reset')
      .option('--first', 'go ahead of the tasks that have not begun')
      .option('--after <id>', "start from that job's branch, and only if it is done")
      .option('--here', 'work in this folder, not in a work tree of its own'),
  );
}

/** `read` makes the task of what was typed for it. */
export function taskFrom(words: string[], flags: TaskFlags, now: number, read: (typed: string) => string): TaskRequest {
  // A time may be several words, so its option also swallows a task that follows it.
  const swallowed: string[] = [];
  const timeIn = (typed: string[] | undefined): string[] | undefined => {
    if (!typed || words.some(Boolean)) return typed;
    const last = typed.findLastIndex(
      (_, index) => index < LONGEST_TIME && readWhen(typed.slice(0, index + 1).join(' '), now),
    );
    const length = Math.max(last + 1, 1);
    swallowed.push(...typed.slice(length));
    return typed.slice(0, length);
  };
  const [at, until] = [timeIn(flags.at), timeIn(flags.until)];
  const task = read([...words, ...swallowed].join(' ').trim()).trim();
  if (!task) throw new Misuse('The task is empty. Say what to do, as in: add "Fix the flaky test" --at 3am');
  refuseLongTask(task);
  const { first, here, after } = flags;
  return {
    ...termsFrom({ ...flags, until }, now),
    task,
    when: at && parseWhen(at.join(' '), now),
    queue: { first, here, after: after === undefined ? undefined : findEntry(after).id },
  };
}
