import { commits, isReadOnly, type Job } from '../../jobs/job.ts';
import { readReplies } from '../../jobs/replies.ts';

/** How every prompt of ours begins, so that none is later taken for a request of the user's. */
export const PROMPT_MARK = '[overtime]';

/** A bare "continue" tends to get an empty reply, so the prompt says what to do and how to end. */
export function promptFor(job: Job, pause?: string, resumeNote?: string, loss?: string): string {
  const { attempts = 1, leftOut = [], checkpointFailure, feedback } = job.run ?? {};
  const { verify } = job.terms;
  const replies = readReplies(job.id);
  const opening = job.queue && !job.continues ? 'This session has been started' : 'This session has been resumed';
  return [
    attempts === 1
      ? `${PROMPT_MARK} ${opening} unattended. Carry the task below through to its end.`
      : `${PROMPT_MARK} ${feedback ?? `The run was paused${pause ? ` (${pause})` : ''}.`}\n\nGo on with the task below.`,
    `<task>\n${job.task.text}\n</task>`,
    replies.length > 0 && repliesFor(replies),
    resumeNote &&
      `A usage limit cut work short. These notes are from .claude/RESUME.md:\n<notes>\n${resumeNote}\n</notes>`,
    isReadOnly(job)
      ? 'The session is in plan mode. Finish the plan and give it in your last message.'
      : 'First find out what is already done, and do not repeat it. A small task, or what a reply asks for, needs no subagents: do it yourself. For a large one, act as the manager: give one piece at a time to one subagent, wait for it, and check its work before the next. Follow the rules in your system prompt.',
    commits(job) &&
      checkpointFailure &&
      `The checkpoint commit failed, so the user's work is uncommitted. Keep it. The cause: ${checkpointFailure}`,
    loss &&
      `${loss} Do not unset a placeholder or take another value for it, as from .env: that could be a real database or account. Do what you can without, and name the rest in your last message.`,
    leftOut.length > 0 && `Never commit these files, which are huge or look secret: ${leftOut.slice(0, 50).join(', ')}`,
    verify &&
      `When you say done, overtime runs this command, and the task is done only if it exits 0. Never weaken a test to get there.\n<verify>\n${verify}\n</verify>`,
    'If the task needs something that was refused, it is blocked, not done.',
    'End your last message with exactly one of these lines:\nOVERTIME: done\nOVERTIME: blocked - <what you need from the user>\nOVERTIME: more to do',
  ]
    .filter(Boolean)
    .join('\n\n');
}

export function repliesFor(replies: string[]): string {
  const quoted = replies.map((text) => `<reply>\n${text}\n</reply>`).join('\n');
  return `The user has replied. Where a reply differs from the task or from an earlier reply, it holds. Act on what you have not yet.\n${quoted}`;
}

export type SignOff = { says: 'done' | 'blocked' | 'more'; detail: string };

/** Splits the agent's last message into its sign-off, however that is decorated, and the rest. */
export function readSignOff(message: string): { signOff?: SignOff; rest: string } {
  const lines = message.trimEnd().split('\n');
  const pattern = /^[\s>*_`#-]{0,12}overtime[*_`]{0,3}:[\s*_`]{0,6}(done|blocked|more)(?![a-z])/i;
  const index = lines.findLastIndex((line) => pattern.test(line));
  const [matched, word] = pattern.exec(lines[index] ?? '') ?? [];
  if (!matched || !word) return { rest: message.trim() };
  const detail = (lines[index] ?? '')
    .slice(matched.length, matched.length + 1000)
    .replace(/^[\s*_`:.,–—-]+|[\s*_`]+$/g, '');
  const says = word.toLowerCase() as SignOff['says'];
  return { signOff: { says, detail }, rest: lines.toSpliced(index, 1).join('\n').trim() };
}
