import { join } from 'node:path';
import * as v from 'valibot';
import { readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

const State = v.object({ sessionId: v.string(), respawnFlags: v.array(v.string()) });

/** The flags of the `claude --bg` session that started this hook. Its process may be a spare, started without them. */
export function backgroundFlags(): string[] | undefined {
  const { CLAUDE_JOB_DIR: folder, CLAUDE_CODE_SESSION_ID: session } = process.env;
  const state = folder ? parseIfValid(State, readText(join(folder, 'state.json'))) : undefined;
  // A Claude Code that the session starts inherits the variable.
  return state?.sessionId === session ? state?.respawnFlags : undefined;
}
