import type { Ending } from '../../jobs/decide/after-attempt.ts';
import { behindSpendLimit, describeLimit, type Limit } from '../../limits/limit.ts';
import { limitInRecord } from '../../limits/structured.ts';
import { oneLine } from '../../system/text.ts';
import { readSignOff, type SignOff } from '../briefing/prompt.ts';
import type { StreamState } from '../supervise/stream-state.ts';
import type { Supervised } from '../supervise/supervise.ts';

/** From here Claude Code may tell the model to wrap up. */
const WIND_DOWN_PERCENT = 95;

const CHECK_IS_OUT: Ending = { how: 'outage', why: "auto mode's check did not answer" };
const NO_CHECK: Ending = {
  how: 'blocked',
  why: "Auto mode's check does not reach this session, as behind some gateways, so its commands were denied. Leave auto mode with Shift-Tab, then type /overtime now.",
};
const NO_SIGN_OFF: Ending = {
  how: 'unfinished',
  lack: 'signOff',
  why: 'the agent did not say whether it is done',
  feedback: 'Your last message did not say whether the task is done. Finish what is left, if anything is, and say so.',
};

type Context = { halt?: string; changed: boolean; now: number };

/** Judges an attempt by what its stream showed. Exit codes mislead: a halt and an interrupt both exit 0. */
export function endingOf({ seen, stopped, signal, stderr }: Supervised, context: Context): Ending {
  const { result } = seen;
  if (context.halt) return { how: 'halted', why: context.halt };
  if (stopped) return stopped;
  if (!result) {
    if (signal || seen.keySource)
      return { how: 'interruption', why: `Claude Code ended abruptly${signal ? ` on ${signal}` : ''}` };
    return { how: 'failed', why: `Claude Code did not start: ${oneLine(stderr || 'it printed nothing', 300)}` };
  }
  const unchecked =
    result.errors?.every((error) => error.includes('[auto_mode_unchecked]')) && result.errors.length > 0;
  const lastDenial = result.permission_denials?.at(-1)?.auto_mode_unchecked;
  if (result.terminal_reason?.startsWith('aborted')) {
    return lastDenial === 'no_verdict' ? CHECK_IS_OUT : { how: 'interruption', why: 'Claude Code was interrupted' };
  }
  if (result.is_error && (!unchecked || seen.apiError)) return afterError(seen, stderr, context.now);
  if (result.permission_denials?.some((denial) => denial.auto_mode_unchecked === 'no_check_in_session'))
    return NO_CHECK;

  const { signOff, rest } = readSignOff(result.result || seen.lastText);
  const pause = signOff?.says !== 'done' && windDown(seen, signOff);
  if (pause) return limitEnding(pause, context.now, 'it wound down just before the');
  if (unchecked && signOff?.says !== 'done') return CHECK_IS_OUT;
  const summary = oneLine(rest.slice(0, 2000), 300);
  if (signOff?.says === 'more') return { how: 'more', why: 'the agent had more to do', changed: context.changed };
  if (signOff?.says === 'blocked')
    return { how: 'blocked', why: oneLine(signOff.detail, 300) || summary || 'The agent needs you.' };
  if (signOff) return { how: 'done', why: summary || 'The agent says that the task is done.' };
  if (result.terminal_reason === 'hook_stopped') return { how: 'blocked', why: 'A hook stopped the run.' };
  const empty = seen.toolCalls === 0 && /^(no response requested\.?|\(no content\))?$/i.test(summary);
  return empty ? { how: 'dud', why: 'the model gave an empty reply' } : NO_SIGN_OFF;
}

export function limitEnding(limit: Limit, now: number, what = 'it hit the'): Ending {
  return { how: 'limit', why: `${what} ${describeLimit(limit)}`, limit: { ...limit, at: now } };
}

function afterError({ result, apiError, windows }: StreamState, stderr: string, now: number): Ending {
  const limit = apiError?.limit ?? limitInRecord(result, now);
  if (limit && limit.kind !== 'backoff') return limitEnding(behindSpendLimit(limit, windows), now);
  const why = oneLine(result?.result || result?.errors?.join(' ') || stderr || 'Claude Code reported an error.', 300);
  if (result?.stop_reason === 'refusal') return { how: 'blocked', why };
  const status = result?.api_error_status ?? 0;
  if (/auth|billing|account/.test(apiError?.name ?? '') || status === 401 || status === 403) {
    return { how: 'blocked', why: `Claude Code needs you to log in or check the account: ${why}` };
  }
  const passing =
    limit ||
    status >= 500 ||
    status === 408 ||
    (/server|overloaded|unknown/.test(apiError?.name ?? '') && status < 400);
  return { how: passing ? 'outage' : 'failed', why };
}

/** The limit that made the agent stop short, if Claude Code said so or a window is all but full. */
function windDown({ windows: { fiveHour }, woundDown }: StreamState, signOff: SignOff | undefined): Limit | undefined {
  if (woundDown) return { ...woundDown, resetsAt: woundDown.resetsAt ?? fiveHour?.resetsAt };
  const stoppedShort = signOff?.says !== 'blocked' && fiveHour && fiveHour.percent >= WIND_DOWN_PERCENT;
  return stoppedShort ? { kind: 'session', resetsAt: fiveHour.resetsAt } : undefined;
}
