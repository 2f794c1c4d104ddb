import { type HookInput, type HookReply, tellAgent } from '../../claude/hooks/payloads.ts';
import { subagentFailure } from '../../claude/transcript/subagents.ts';

/** If a limit has cut a subagent off, saves the work and tells the parent how to go on. Otherwise silent. */
export async function onSubagentEnd(input: HookInput): Promise<HookReply | undefined> {
  const failure = subagentFailure(input);
  if (!failure) return undefined;
  const { rescueSubagentWork } = await import('../../lifecycle/on-limit/subagent-limit.ts');
  const advice = await rescueSubagentWork(failure, input.cwd, Date.now());
  return advice ? tellAgent(input, advice) : undefined;
}
