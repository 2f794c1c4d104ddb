import * as v from 'valibot';
import type { HookInput } from '../hooks/payloads.ts';

/** A conversation of Claude Code's, and the file that records it. */
export const Session = v.object({ id: v.string(), transcript: v.string() });
export type Session = v.InferOutput<typeof Session>;

export function sessionOf(input: HookInput): Session {
  return { id: input.session_id, transcript: input.transcript_path };
}
