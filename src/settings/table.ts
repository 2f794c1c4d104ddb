import { HOUR, MINUTE, SECOND } from '../system/clock.ts';
import { Misuse } from '../system/errors.ts';
import { optional, type Setting, setting } from './setting.ts';
import type { Amount } from './values/amount.ts';
import * as kind from './values/kinds.ts';
import { amount, tokens } from './values/kinds.ts';
import { nearest } from './values/nearest.ts';
import { prices } from './values/prices.ts';
import { quoted } from './values/typed.ts';

const FIFTY_DOLLARS: Amount = { unit: 'usd', value: 50 };
const seconds = kind.duration(SECOND, 1);

export const TABLE = {
  auto: setting(kind.flag, true, 'Schedule a resume whenever an attended session hits a limit.', { stricter: both }),
  buffer: setting(kind.duration(SECOND, 0), 30 * SECOND, 'Wait after a reset. A plain number is seconds.', {
    variable: 'CLAUDE_RESUME_BUFFER',
  }),
  catchUp: setting(
    kind.duration(MINUTE, SECOND),
    HOUR,
    'A job found later than this is missed instead of run. A plain number is minutes.',
  ),
  scheduler: setting(kind.choice(['auto', 'systemd', 'launchd', 'portable']), 'auto', 'What does the waiting.', {
    variable: 'OVERTIME_SCHEDULER',
  }),
  claudeBin: optional(kind.program, 'The `claude` to run. Unset: the one on PATH.', { variable: 'CLAUDE_RESUME_BIN' }),
  module: setting(kind.flag, true, 'Use the module inside Claude Code. Off: the command hooks alone.', {
    variable: 'OVERTIME_MODULE',
  }),
  keepAwake: setting(kind.flag, true, 'Hold the machine awake while a job waits and runs.'),
  batteryFloor: setting(kind.percent, 15, 'Below this charge the machine may sleep.'),
  wake: setting(kind.flag, true, 'Wake a sleeping machine for a job that you asked for.'),
  lid: setting(kind.flag, false, 'On Linux, keep a job going with the lid closed, on mains power.'),
  notify: setting(kind.flag, true, 'Show desktop notifications.'),
  notifyCommand: optional(kind.line, 'A shell command run for each notification, to reach a phone.'),
  onFailure: setting(
    kind.choice(['stop', 'warn-and-continue', 'cleanup-and-exit']),
    'warn-and-continue',
    'What a job does when its checkpoint commit fails.',
  ),
  verify: optional(kind.line, 'A shell command that must exit 0 before a job is done.', { stricter: (mine) => mine }),
  autoPermissions: setting(
    kind.choice(['session', 'full']),
    'session',
    'What an automatic job may do: what its session could, or what `/overtime` allows.',
    { stricter: (mine, theirs) => (theirs === 'session' ? theirs : mine) },
  ),
  branch: setting(kind.flag, false, 'Give a resumed session a branch of its own.', { stricter: either }),
  fallbackModel: optional(kind.line, 'The model that a job goes on with at a per-model limit.'),
  allow: setting(kind.sentences, [], 'Commands that wipe data, and that the guard lets through all the same.'),
  confine: setting(kind.flag, true, "Keep a run's commands from writing outside the project.", { stricter: either }),
  writable: setting(kind.folders, [], "Further folders that a run's commands may write to."),
  sandbox: setting(kind.flag, false, "Run jobs in Claude Code's sandbox.", { stricter: either }),
  rules: setting(kind.sentences, [], 'Extra rules for the unattended agent.', {
    stricter: (mine, theirs) => [...new Set([...mine, ...theirs])],
  }),
  passEnv: setting(kind.variableNames, [], 'Secret-looking variables that a job stores on disk, to outlast a reboot.'),
  allowCredits: setting(kind.flag, false, 'Let a subscription run go on with paid credits.', { stricter: both }),
  maxRetries: setting(kind.whole(0, 100), 5, 'Further limits that one job waits out.', { stricter: Math.min }),
  maxRunTime: setting(
    kind.duration(MINUTE, SECOND),
    12 * HOUR,
    "Wall time from a job's first run. A plain number is minutes.",
    { stricter: Math.min },
  ),
  jobBudget: optional(amount, 'Cap for any job.', { stricter: smaller }),
  apiBudget: setting(amount, FIFTY_DOLLARS, 'Cap for a job that can cost money.', {
    stricter: smaller,
  }),
  reserve: optional(kind.percent, 'Share of the usage window that a job leaves for you.', { stricter: Math.max }),
  startTimeout: setting(seconds, 2 * MINUTE, 'Wait for the first output of `claude`. A plain number is seconds.'),
  exitTimeout: setting(
    seconds,
    30 * SECOND,
    'How long a command that nobody waits for may outlive the result. A plain number is seconds.',
  ),
  retryDelay: setting(seconds, 30 * SECOND, 'First back-off after an outage. A plain number is seconds.'),
  defaultBudget: setting(amount, FIFTY_DOLLARS, 'What `/goal` arms when no budget is set.'),
  sessionBudget: optional(amount, 'Cap for every session, counted from its start.', { variable: 'BURNSTOP_BUDGET' }),
  warnAt: optional(tokens, 'Tokens in five hours that stand for 95% when Claude Code gives no figure. Unset: 90,000.', {
    variable: 'CLAUDE_OVERTIME_WARN_AT',
  }),
  silenceTimeout: setting(
    seconds,
    30 * MINUTE,
    'A run silent this long has hung, and polling this long is a loop. A plain number is seconds.',
  ),
  prices: setting(prices, {}, "Models' prices, in US dollars per million tokens."),
  resumeText: setting(kind.line, 'proceed', 'What `wrap` types when the limit lifts.', {
    variable: 'CLAUDE_RESUME_TEXT',
  }),
  resumeDryRun: setting(kind.flag, false, '`wrap` says what it would type, and types nothing.', {
    variable: 'CLAUDE_RESUME_DRY_RUN',
  }),
  flightProxy: setting(kind.flag, false, 'Tell the agent to route HTTP through your Flight proxy.', {
    variable: 'FLIGHT_PROXY',
  }),
  keepDays: setting(kind.whole(1, 3650), 30, 'Days that finished jobs are kept.'),
};

export type Key = keyof typeof TABLE;
export type Settings = { [K in Key]: (typeof TABLE)[K]['default'] };

export const KEYS = Object.keys(TABLE) as Key[];

/** For code that treats all settings alike. */
export function settingOf(key: Key): Setting<unknown> {
  return TABLE[key];
}

export function formatSetting(key: Key, value: unknown): string {
  return value === undefined ? 'unset' : settingOf(key).kind.format(value);
}

/** Case, dashes and underscores do not matter: `max-retries` is `maxRetries`. */
export function keyFor(typed: string): Key | undefined {
  const plain = typed.toLowerCase().replace(/[-_\s]/g, '');
  return KEYS.find((key) => key.toLowerCase() === plain);
}

export function parseKey(typed: string): Key {
  const key = keyFor(typed);
  if (key) return key;
  const meant = KEYS.find((name) => TABLE[name].variable === typed) ?? nearest(typed, KEYS);
  throw new Misuse(`There is no setting ${quoted(typed)}. Did you mean ${meant}?`);
}

function both(mine: boolean, theirs: boolean): boolean {
  return mine && theirs;
}

function either(mine: boolean, theirs: boolean): boolean {
  return mine || theirs;
}

/** Dollars and tokens do not compare, so a cap in the other unit could be the wider one. */
function smaller(mine: Amount, theirs: Amount): Amount {
  return theirs.unit === mine.unit && theirs.value < mine.value ? theirs : mine;
}
