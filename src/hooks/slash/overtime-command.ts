import { Command, CommanderError } from 'commander';
import type { HookInput } from '../../claude/hooks/payloads.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { currentSession } from '../../jobs/job.ts';
import { liveJobOf, wrapperWaits } from '../../jobs/session-job.ts';
import { readNote, removeNote, writeNote } from '../../jobs/session-notes.ts';
import { jobIds, readEntry } from '../../jobs/store.ts';
import { cancelJob, describeCancel } from '../../lifecycle/end/end-job.ts';
import { addTask } from '../../lifecycle/queue/add.ts';
import { type TaskFlags, taskFrom, withTaskOptions } from '../../lifecycle/queue/task-options.ts';
import { describeSchedule } from '../../lifecycle/schedule/describe-job.ts';
import type { JobRequest } from '../../lifecycle/schedule/draft-job.ts';
import { type JobFlags, requestFrom, withJobOptions } from '../../lifecycle/schedule/job-options.ts';
import { scheduleJob } from '../../lifecycle/schedule/schedule.ts';
import { describeStatus, statusOf } from '../../report/status.ts';
import { Misuse } from '../../system/errors.ts';
import { takeBack } from '../shared/handover.ts';
import { describeJobsAround } from '../shared/jobs-around.ts';
import { replyCommand } from './reply-command.ts';
import { REPLY_WIDTH } from './reply-width.ts';
import { reportCommand } from './report-command.ts';
import { undoCommand } from './undo-command.ts';

const LONGEST_ARGUMENTS = 21_000;

/** The reply to `/overtime …`. `reloads` says that the terminal will load a run's work by itself. */
export async function overtimeCommand(input: HookInput, session: Session, reloads: boolean): Promise<string> {
  const typed = input.command_args?.trim() ?? '';
  if (/^undo(\s|$)/i.test(typed)) return undoCommand(typed.split(/\s+/).slice(1), input.cwd);
  if (/^add(\s|$)/i.test(typed)) return add(typed.slice('add'.length), input, session);
  if (/^reply\s+(?!to\s)|^reply$/i.test(typed)) return replyCommand(typed.slice('reply'.length));
  if (/^report(\s+\S+)?$/i.test(typed)) return reportCommand(session, input.cwd, typed.split(/\s+/)[1]);
  const named = /^cancel\s+(\w+)$/i.exec(typed)?.[1]?.toLowerCase();
  if (named && jobIds().includes(named)) return cancelNamed(named, session, input.cwd, reloads);
  switch (typed.toLowerCase()) {
    case 'status':
    case 'list':
      return `\n${describeStatus(statusOf(session, Date.now()), Date.now(), REPLY_WIDTH)}`;
    case 'cancel':
    case 'stop':
    case 'off':
      return cancel(session, input.cwd, reloads);
    case 'help':
    case '--help':
    case '-h':
      return usage();
    default:
      return schedule(typed, input, session);
  }
}

async function schedule(typed: string, input: HookInput, session: Session): Promise<string> {
  const command = parse(withJobOptions, typed);
  const flags = command.opts<JobFlags>();
  const request = { ...requestFrom(command.args, flags, Date.now()), session, live: liveIn(input) };
  return `\n${describeSchedule(await scheduleJob(request, flags.dryRun), '/overtime cancel', Date.now(), REPLY_WIDTH)}`;
}

async function add(typed: string, input: HookInput, session: Session): Promise<string> {
  // A task may begin with a dash, as a list does.
  const command = parse(withTaskOptions, typed, ([task = '', ...options]) => [...options, '--', task]);
  // Words on both sides of an option are one sentence that mentions it.
  if (command.args.length > 1 && command.args.at(-1))
    throw new Misuse('An option stands inside the task. Put the task in double quotes, or the options after it.');
  const flags = command.opts<TaskFlags>();
  const read = (text: string): string => {
    if (text === '-') throw new Misuse('Only `overtime-ctl add -` reads standard input. Type the task after add.');
    return text.replace(/^["“']([^"“”]*)["”']$/, '$1');
  };
  const request = { ...taskFrom(command.args, flags, Date.now(), read), live: liveIn(input) };
  const added = await addTask(request, input.cwd, session, flags.dryRun);
  return `\n${describeSchedule(added, `overtime-ctl cancel ${added.job.id}`, Date.now(), REPLY_WIDTH)}`;
}

function liveIn(input: HookInput): JobRequest['live'] {
  return { permissionMode: input.permission_mode, model: input.model, effort: input.effort?.level };
}

function parse(
  define: (command: Command) => Command,
  typed: string,
  arrange = (words: string[]): string[] => words,
): Command {
  if (typed.length > LONGEST_ARGUMENTS)
    throw new Misuse('That is over 21,000 characters. Put the task in a file and name that.');
  const command = parser(define).action(() => {});
  try {
    command.parse(arrange(argumentsIn(typed)), { from: 'user' });
  } catch (error) {
    throw error instanceof CommanderError
      ? new Misuse(`${error.message.replaceAll('\n', ' ')}. See /overtime help.`)
      : error;
  }
  return command;
}

async function cancel({ id }: Session, cwd: string, reloads: boolean): Promise<string> {
  const live = liveJobOf(id);
  if (wrapperWaits(id)) {
    writeNote(id, 'cancelled', { at: Date.now() });
    removeNote(id, 'wrapper');
    if (!live) return 'The wrapper will not type the resume.';
  }
  if (!live) return `This session has no job to cancel.\n${describeJobsAround(cwd)}`.trim();
  await cancelJob(live.id);
  const { job } = readEntry(live.id);
  if (reloads && job?.run && readNote(id, 'handover'))
    return `Cancelled job ${live.id}. Its work so far is kept, and is loaded here in a moment.`;
  // The reply says where the work is, so the next prompt need not be stopped to say it again.
  takeBack(id);
  const way = job?.run
    ? `\nIts work so far is kept. Go on from there: /resume ${currentSession(job).id}`
    : ' /overtime schedules a new one.';
  return `Cancelled job ${live.id}.${way}`;
}

async function cancelNamed(id: string, session: Session, cwd: string, reloads: boolean): Promise<string> {
  if (liveJobOf(session.id)?.id === id) return cancel(session, cwd, reloads);
  return describeCancel(await cancelJob(id), readEntry(id));
}

function parser(define: (command: Command) => Command): Command {
  return define(new Command('/overtime'))
    .helpOption(false)
    .exitOverride()
    .configureOutput({ writeErr: () => {} });
}

function usage(): string {
  return [
    '',
    parser(withJobOptions).configureHelp({ helpWidth: REPLY_WIDTH }).helpInformation(),
    'Also: /overtime status, cancel, report, undo, reply ID TEXT',
    'To queue a task: /overtime add TASK [options]',
    'It also takes --at WHEN, --first, --after ID and --here.',
  ].join('\n');
}

/**
 * What comes before the first option is one argument, as typed, for it may hold a task. The rest are words, with quotes
 * as a shell or a keyboard writes them. An apostrophe inside a word is no quote.
 */
function argumentsIn(typed: string): string[] {
  const words = [...typed.matchAll(/(--[\w-]+=)?(?:"((?:\\.|[^"\\])*)"|“([^”]*)”|'(.*?)'(?=\s|$))|\S+/gs)];
  const options = words.find(([word]) => /^(--|[—–])[a-z]/.test(word))?.index ?? typed.length;
  const rest = words
    .filter(({ index }) => index >= options)
    .map(([whole, flag = '', double, curly, single]) => {
      const inner = double?.replace(/\\(["\\])/g, '$1') ?? curly ?? single;
      return inner === undefined ? whole.replace(/^[—–](?=[a-z])/, '--') : flag + inner;
    });
  return [typed.slice(0, options).trim(), ...rest];
}
