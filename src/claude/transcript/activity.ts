import { beginsTurn, isReply, isScripted, type Row, requestIn, rowsBackward, textOf, timeOf } from './rows.ts';

/** What has lately happened in a session, by its transcript. */
export type Activity = {
  /** The API error that the conversation stands at, if no reply has followed it. */
  failure?: Row;
  lastReply?: { at: number; branch?: string; cwd?: string; contextTokens: number };
  /** When the user last typed a prompt that a model answered. */
  typedTurnAt?: number;
};

/** Claude Code's own wait for the reset. */
export type BuiltInWait = { state: 'armed' | 'cancelled' | 'exited' | 'fired'; at: number };

const NEEDLES = ['type":"assistant"', 'type":"user"', 'subtype":"informational"'];

/** Reads back to the last reply, and further, as far as `since`, for a typed turn. */
export function readActivity(transcript: string, since = Number.POSITIVE_INFINITY): Activity {
  const activity: Activity = {};
  let answered = false;
  for (const row of rowsBackward(transcript, NEEDLES)) {
    const at = timeOf(row);
    if (activity.lastReply && at < since) break;
    if (isReply(row)) {
      // Claude Code writes "HEAD" both outside git and when detached.
      activity.lastReply ??= {
        at,
        branch: row.gitBranch === 'HEAD' ? undefined : row.gitBranch,
        cwd: row.cwd,
        contextTokens: contextOf(row),
      };
      answered ||= !isScripted(row);
      continue;
    }
    if (beginsTurn(row)) {
      if (answered && at >= since && requestIn(row) !== undefined) return { ...activity, typedTurnAt: at };
      answered = false;
    }
    if (!activity.lastReply && row.isApiErrorMessage) activity.failure ??= row;
  }
  return activity;
}

/** The newest word on the wait since the last reply or API error. */
export function readBuiltInWait(transcript: string): BuiltInWait | undefined {
  for (const row of rowsBackward(transcript, NEEDLES)) {
    if (isReply(row) || row.isApiErrorMessage) break;
    const state = waitStateIn(row);
    if (state) return { state, at: timeOf(row) };
  }
  return undefined;
}

/** The prompt with which Claude Code continues by itself. Nothing but its wording marks it. */
export function isBuiltInContinuation(prompt: string | undefined): boolean {
  return /^Your claude\.ai usage limit has reset\./.test(prompt ?? '');
}

function contextOf({ message }: Row): number {
  const fields = ['input_tokens', 'cache_read_input_tokens', 'cache_creation_input_tokens'];
  const counts = fields.map((field) => message?.usage?.[field]).filter((count) => typeof count === 'number');
  return counts.reduce((sum, count) => sum + count, 0);
}

function waitStateIn(row: Row): BuiltInWait['state'] | undefined {
  if (row.origin?.kind === 'auto-continuation') return 'fired';
  const notice = row.type === 'system' ? (row.content ?? '') : textOf(row.message?.content);
  if (notice.startsWith('Automatic continue cancelled')) return notice.includes('exited') ? 'exited' : 'cancelled';
  const armed = /^(Usage limit reached|<local-command-stdout>).{0,80}continu(e|ing) automatically/.test(notice);
  return armed ? 'armed' : undefined;
}
