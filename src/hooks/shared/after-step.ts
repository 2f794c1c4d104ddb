import type { HookInput, HookReply } from '../../claude/payloads.ts';
import { warningAtPrompt } from '../../spend/banner.ts';
import { fuseAtStep, replyTo } from '../../spend/fuse.ts';

/** For PostToolBatch and Stop in an attended session. */
export function afterStep(input: HookInput): HookReply | undefined {
  const reply = replyTo(input, fuseAtStep(input));
  const banner = reply ? undefined : warningAtPrompt(input);
  return banner ? { systemMessage: banner } : reply;
}
