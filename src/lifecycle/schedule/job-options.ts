import { resolve } from 'node:path';
import type { Command } from 'commander';
import { distance } from 'fastest-levenshtein';
import { TABLE } from '../../settings/table.ts';
import { parseAmount } from '../../settings/values/amount.ts';
import { line, program } from '../../settings/values/kinds.ts';
import { nearest } from '../../settings/values/nearest.ts';
import { parsePercent } from '../../settings/values/percent.ts';
import { quoted } from '../../settings/values/typed.ts';
import { parseWhen } from '../../settings/values/when.ts';
import { isSlipOf, parseWhenAndTask } from '../../settings/values/when-and-task.ts';
import { Misuse } from '../../system/errors.ts';
import type { JobRequest } from './draft-job.ts';

export type JobFlags = {
  task?: string[];
  budget?: string;
  until?: string[];
  reserve?: string;
  onFailure?: string;
  verify?: string;
  branch?: string | true;
  fallbackModel?: string;
  allow?: string[];
  writable?: string[];
  confine?: boolean;
  sandbox?: boolean;
  lid?: boolean;
  dryRun?: boolean;
};

const LONGEST_TASK = 20_000;
const ACTIONS: Record<string, string> = {
  status: '/overtime status',
  report: '/overtime report',
  cancel: '/overtime cancel',
  stop: '/overtime cancel',
  off: '/overtime cancel',
  help: '/overtime help',
  list: 'overtime-ctl list',
  logs: 'overtime-ctl logs',
  undo: '/overtime undo',
};

/** The arguments that `/overtime` and `schedule` share. */
export function withJobOptions(command: Command): Command {
  // Otherwise `-5m` would be an unknown option instead of a time in the past.
  command.allowUnknownOption().hook('preAction', refuseUnknownOptions);
  return withTermOptions(
    command
      .argument(
        '[when...]',
        'such as 2h30m, 90 (minutes), 3am or an ISO time; by default the reset, else in 5 hours. Words after it are the task',
      )
      .option('--task <text...>', "what to do; by default the session's goal, plan, open tasks and last requests"),
  );
}

/** The options of every job, whether it resumes a session or is a task. */
export function withTermOptions(command: Command): Command {
  return command
    .hook('preAction', refuseLooseWords)
    .option('--budget <amount>', 'halt after spending this, such as 5usd or 2M (tokens)')
    .option('--until <time...>', 'halt at this time, such as 8am')
    .option('--reserve <percent>', 'leave this much of the usage window, such as 20%')
    .option('--on-failure <choice>', 'if the checkpoint commit fails: stop, warn-and-continue or cleanup-and-exit')
    .option('--verify <command>', 'a command, in quotes, that must pass before the job is done')
    .option('--branch [name]', 'work on a branch of its own')
    .option('--fallback-model <model>', 'go on with this model at a per-model limit')
    .option('--allow <command>', 'let this command wipe data; may be repeated', collect)
    .option('--writable <folder>', 'let commands write there too; may be repeated', collect)
    .option('--no-confine', 'let commands write anywhere')
    .option('--sandbox', "run commands in Claude Code's sandbox")
    .option('--lid', 'on Linux, keep working with the lid closed, on mains power')
    .option('--dry-run', 'show what would be scheduled');
}

export function requestFrom(words: string[], flags: JobFlags, now: number): Omit<JobRequest, 'session'> {
  refuseAction(words.join(' '));
  const { when, task: rest } = parseWhenAndTask(words.join(' '), now);
  if (rest && flags.task)
    throw new Misuse(`${quoted(rest)} is no time, and --task names the task. Give the task once.`);
  const task = rest ?? flags.task?.join(' ').trim();
  if (task === '') throw new Misuse('--task is empty. Say what the run should do, or leave it out.');
  if (task) refuseLongTask(task);
  return { ...termsFrom(flags, now), when, task };
}

export function refuseLongTask(task: string): void {
  if (task.length > LONGEST_TASK)
    throw new Misuse('The task is over 20,000 characters. Put the text in a file and name that.');
}

export function termsFrom(flags: JobFlags, now: number): Omit<JobRequest, 'session'> {
  const given = <T>(text: string | undefined, parse: (text: string) => T): T | undefined =>
    text === undefined ? undefined : parse(text);
  return {
    origin: 'asked',
    budgets: given(flags.budget, (text) => [parseAmount(text)]),
    namedBudget: given(flags.budget, () => true),
    until: given(flags.until?.join(' '), (text) => parseWhen(text, now)),
    reserve: given(flags.reserve, parsePercent),
    onFailure: given(flags.onFailure, TABLE.onFailure.kind.parse),
    verify: given(flags.verify, line.parse),
    branch: flags.branch,
    fallbackModel: given(flags.fallbackModel, line.parse),
    allow: flags.allow?.map(line.parse),
    writable: flags.writable?.map((folder) => resolve(program.parse(folder))),
    // commander reports true where the flag is absent, which must not override the setting.
    confine: flags.confine === false ? false : undefined,
    sandbox: flags.sandbox,
    lid: flags.lid,
  };
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** Unquoted, `--allow npm run reset` would allow all of npm, and `--verify npm test` would run something else. */
function refuseLooseWords(command: Command): void {
  const { rawArgs } = (command.parent ?? command) as Command & { rawArgs: string[] };
  rawArgs.forEach((flag, index) => {
    const [value = '', next = '--'] = rawArgs.slice(index + 1);
    if (!/^--(verify|allow)$/.test(flag) || /\s/.test(value) || /^(--|\d|now$)/.test(next)) return;
    throw new Misuse(`Put the whole command in quotes, as in ${flag} "${value} ${next}", or put ${flag} last.`);
  });
}

/** An action that is misspelt, or has words after it, must not be scheduled as a task. */
function refuseAction(typed: string): void {
  const [first = '', ...more] = typed.trim().toLowerCase().split(/\s+/, 2);
  const word = first.replace(/\W+$/, '');
  const meant = Object.keys(ACTIONS).find(
    (action) => isSlipOf(word, action) || (more.length === 0 && action.length > 4 && distance(word, action) <= 2),
  );
  if (!meant) return;
  const remedy = more.length > 0 ? ' A task that begins so goes after --task.' : '';
  throw new Misuse(`Cannot read ${quoted(typed)}.${remedy} Did you mean ${ACTIONS[meant]}?`);
}

function refuseUnknownOptions({ args, options }: Command): void {
  const unknown = args.find((word) => /^-[^\d\s]/.test(word));
  const known = options.flatMap(({ long }) => long ?? []);
  if (unknown) throw new Misuse(`There is no option ${quoted(unknown)}. Did you mean ${nearest(unknown, known)}?`);
}
