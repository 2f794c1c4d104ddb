import { fuseAtPrompt } from '../../budget/prompt-fuse.ts';
import { typesOurCommand } from '../../claude/config/slash-commands.ts';
import { type HookInput, type HookReply, isWakeUp, stop } from '../../claude/hooks/payloads.ts';
import { isBuiltInContinuation } from '../../claude/transcript/activity.ts';
import { warningAtPrompt } from '../../usage/banner.ts';
import { handoverNotice, takeBack } from '../shared/handover.ts';
import { respond } from '../shared/respond.ts';
import { onSubagentEnd } from '../shared/subagent-end.ts';

respond(async (input) => {
  // Our commands work whatever else is stopped.
  if (typesOurCommand(input.prompt)) return undefined;
  const reply = stopIfHandedOver(input) ?? fuseAtPrompt(input);
  if (reply?.continue === false) return reply;
  const advice = isWakeUp(input.prompt) ? await onSubagentEnd(input) : undefined;
  const systemMessage = [reply?.systemMessage, warningAtPrompt(input)].filter(Boolean).join('\n');
  return systemMessage ? { ...advice, systemMessage } : advice;
});

function stopIfHandedOver({ session_id: id, prompt }: HookInput): HookReply | undefined {
  const notice = handoverNotice(id);
  if (!notice) return undefined;
  if (!notice.ended || isWakeUp(prompt) || isBuiltInContinuation(prompt)) return stop(notice.text);
  takeBack(id);
  return stop(`${notice.text}\nYour prompt was not sent. To go on here regardless, press ↑ and send it again.`);
}
