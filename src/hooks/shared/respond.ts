import { HookInput, type HookReply } from '../../claude/hooks/payloads.ts';
import { messageOf } from '../../system/errors.ts';
import { parseJson } from '../../system/json.ts';
import { readStdin, writeStdout } from '../../system/stdio.ts';

type Handler = (input: HookInput) => HookReply | undefined | Promise<HookReply | undefined>;

/**
 * Runs a hook: payload in, reply out. By default a failure is shown and the session goes on; the hooks of an
 * unattended run pass a `failed` that stops it.
 */
export async function respond(
  handle: Handler,
  failed: (message: string) => HookReply = (message) => ({ systemMessage: message }),
): Promise<void> {
  let reply: HookReply | undefined;
  try {
    reply = await handle(parseJson(HookInput, readStdin()));
  } catch (error) {
    reply = failed(`overtime: ${messageOf(error)}`);
  }
  if (reply) writeStdout(JSON.stringify(reply));
}
