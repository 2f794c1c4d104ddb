import { existsSync, rmSync } from 'node:fs';
import * as v from 'valibot';
import type { HookInput } from '../claude/hooks/payloads.ts';
import { sessionFile } from '../state/paths.ts';
import { readText, writeAtomic, writeOnce } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

/** `claim` is the file that the one session which shows the banner creates. */
type Banner = { message: string; until: number; claim: string };

/** The status line cannot show a banner, so it leaves one for the session's next hook. */
export function leaveBanner(sessionId: string, banner: Banner): void {
  if (existsSync(banner.claim)) return;
  const text = JSON.stringify({ version: 1, ...banner });
  if (readText(bannerFile(sessionId)) !== text) writeAtomic(bannerFile(sessionId), text, { durable: false });
}

/** The 95% warning, for the first session to ask. Mid-turn hooks ask too. */
export function warningAtPrompt(input: HookInput, now = Date.now()): string | undefined {
  const path = bannerFile(input.session_id);
  // The messages of a subagent's hooks are not shown.
  if (input.agent_id || !existsSync(path)) return undefined;
  const schema = v.object({ version: v.literal(1), message: v.string(), until: v.number(), claim: v.string() });
  const banner = parseIfValid(schema, readText(path));
  rmSync(path, { force: true });
  return banner && banner.until > now && writeOnce(banner.claim, '', { durable: false }) ? banner.message : undefined;
}

/** units/hook.sh tests for it. */
function bannerFile(sessionId: string): string {
  return sessionFile(sessionId, 'banner.json');
}
