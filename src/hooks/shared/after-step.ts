import { fuseAfterTools, replyTo } from '../../budget/fuse.ts';
import type { HookInput, HookReply } from '../../claude/hooks/payloads.ts';
import { warningAtPrompt } from '../../usage/banner.ts';

/** For PostToolBatch and Stop in an attended session. */
export function afterStep(input: HookInput, counted = false): HookReply | undefined {
  const reply = replyTo(input, fuseAfterTools(input, undefined, counted));
  const banner = reply ? undefined : warningAtPrompt(input);
  return banner ? { systemMessage: banner } : reply;
}
