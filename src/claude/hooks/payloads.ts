import * as v from 'valibot';
import { isOn } from '../config/switches.ts';

const text = v.optional(v.string());

/** What Claude Code writes to a hook. Which optional fields are present depends on the event. */
export const HookInput = v.object({
  hook_event_name: v.string(),
  session_id: v.string(),
  transcript_path: v.string(),
  cwd: v.string(),
  permission_mode: text,
  model: v.fallback(text, undefined),
  effort: v.fallback(v.optional(v.object({ level: v.string() })), undefined),
  /** Set in a subagent, whose session and transcript are still the parent's. */
  agent_id: text,
  prompt: text,
  command_name: text,
  command_args: text,
  command_source: text,
  source: text,
  stop_hook_active: v.optional(v.boolean()),
  reason: text,
  error: text,
  last_assistant_message: v.nullish(v.string()),
  tool_name: text,
  tool_input: v.optional(v.record(v.string(), v.unknown())),
  tool_response: v.optional(v.unknown()),
  tool_calls: v.optional(
    v.array(
      v.object({
        tool_name: v.string(),
        tool_use_id: text,
        tool_input: v.unknown(),
        tool_response: v.optional(v.unknown()),
      }),
    ),
  ),
});
export type HookInput = v.InferOutput<typeof HookInput>;

export type HookReply = {
  continue?: false;
  stopReason?: string;
  /** Shown to the user; the model does not see it. */
  systemMessage?: string;
  terminalSequence?: string;
  decision?: 'block';
  reason?: string;
  hookSpecificOutput?: Record<string, unknown>;
};

/** Ends the turn with no further request and shows the reason. Unlike `decision: block`, it clears the input box. */
export function stop(reason: string): HookReply {
  return { continue: false, stopReason: reason };
}

/** Refuses one call at PreToolUse. The turn goes on. */
export function denyTool(reason: string): HookReply {
  return {
    hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: reason },
  };
}

/** Ends the turn from PreToolUse, without letting the tool run first. */
export function stopAtTool(reason: string): HookReply {
  return { ...denyTool(reason), ...stop(reason) };
}

/** Puts text in front of the model without blocking it. */
export function tellAgent(input: HookInput, context: string): HookReply {
  return { hookSpecificOutput: { hookEventName: input.hook_event_name, additionalContext: context } };
}

/** A finished background subagent wakes its parent with a prompt that only this prefix tells from a person's. */
export function isWakeUp(prompt: string | undefined): boolean {
  return prompt?.startsWith('<task-notification>') ?? false;
}

/** Whether the Claude Code that started this hook has a person in front of it, unlike a script's `claude -p`. */
export function isAttended(): boolean {
  const { CLAUDE_CODE_SESSION_ATTENDED: attended, CLAUDE_CODE_ENTRYPOINT: entrypoint = '' } = process.env;
  return attended ? isOn(attended) : !entrypoint.startsWith('sdk');
}
