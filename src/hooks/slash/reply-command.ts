import { describeReply, replyTo } from '../../lifecycle/reply.ts';
import { Misuse } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { REPLY_WIDTH } from './reply-width.ts';

/** What `/overtime reply` shows, given all that follows it. */
export async function replyCommand(typed: string): Promise<string> {
  const [, id, text] = /^\s*(\S+)\s+(\S.*)$/s.exec(typed) ?? [];
  if (!id || !text) throw new Misuse('Name the job and give your reply, as in /overtime reply abc234 Use Postgres.');
  const unquoted = /^["“]([^"”]*)["”]\s*$/.exec(text)?.[1] ?? text;
  return `\n${printable(describeReply(await replyTo(id, unquoted), REPLY_WIDTH))}`;
}
