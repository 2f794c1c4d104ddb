import { type HookInput, isWakeUp } from './payloads.ts';
import { textOf } from './rows.ts';

const CUT_OFF = 'Agent terminated early due to an API error:';

/**
 * The error that ended a subagent, from the hook that tells its parent. Only the place where Claude Code puts an error
 * is read, since a result may well talk about limits.
 */
export function subagentFailure({ prompt, error, tool_response }: HookInput): string | undefined {
  if (isWakeUp(prompt)) {
    const head = prompt?.slice(0, 8000).split('<result>')[0] ?? '';
    const summary = head.includes('<status>failed</status>') ? /<summary>([^<]*)/.exec(head)?.[1] : undefined;
    return summary?.slice(Math.max(0, summary.indexOf(CUT_OFF)));
  }
  if (error) return error;
  const { content } = (tool_response ?? {}) as { content?: unknown };
  const first = textOf(Array.isArray(content) ? content.slice(0, 1) : (content ?? tool_response));
  return first.startsWith(CUT_OFF) ? first.split('\n')[0] : undefined;
}
