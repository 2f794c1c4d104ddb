import { tryJson } from '../../system/json.ts';
import { linesBackward } from '../../system/lines.ts';
import { subagentsDir } from '../config/folders.ts';
import type { HookInput } from '../hooks/payloads.ts';

/** When the model made a call, by the calling agent's transcript. No hook is told how long a call took. */
export function callStartedAt(
  { transcript_path: main, agent_id: agent }: HookInput,
  callId: string,
): number | undefined {
  const transcript = agent ? `${subagentsDir(main)}/agent-${agent}.jsonl` : main;
  for (const line of linesBackward(transcript, [`"id":${JSON.stringify(callId)}`])) {
    const at = Date.parse((tryJson(line) as { timestamp?: string } | undefined)?.timestamp ?? '');
    if (at) return at;
  }
  return undefined;
}
