import { execa } from 'execa';
import * as v from 'valibot';
import { awakeTimeout } from '../../system/awake-clock.ts';
import { SECOND } from '../../system/clock.ts';
import { Failure } from '../../system/errors.ts';
import { parseIfValid } from '../../system/json.ts';
import { oneLine } from '../../system/text.ts';
import { type Billing, billingSettings } from './billing.ts';

const Status = v.object({ loggedIn: v.boolean(), authMethod: v.optional(v.string()) });

type Where = { claude: string; cwd: string; env: NodeJS.ProcessEnv };

/** Whether a new `claude` could log in that way. Sends no request. */
export async function canLogIn(billing: Billing, { claude, cwd, env }: Where): Promise<boolean> {
  const args = ['--settings', JSON.stringify(billingSettings(billing)), 'auth', 'status', '--json'];
  const result = await execa(claude, args, {
    cwd,
    env,
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
    cancelSignal: awakeTimeout(40 * SECOND),
  });
  const status = parseIfValid(Status, result.stdout);
  if (!status) {
    const cause = result.isCanceled
      ? 'it gave no answer in 40s'
      : result.stderr || result.originalMessage || 'it gave no login status';
    throw new Failure(`Cannot start ${claude}: ${oneLine(cause, 200)}. Reinstall or update Claude Code.`);
  }
  if (!status.loggedIn) return false;
  if (billing === 'subscription') return ['claude.ai', 'oauth_token'].includes(status.authMethod ?? '');
  return status.authMethod !== 'claude.ai' || billing === 'cloud';
}

export function loginAdvice(billing: Billing): string {
  return {
    subscription:
      'A new `claude` finds no stored login, and a CLAUDE_CODE_OAUTH_TOKEN held only in your shell is hidden from hooks. Run /login, or put the token under "env" in Claude Code\'s settings.json.',
    key: 'The session is billed to an API key, and a new `claude` finds none. Schedule it from a shell that has ANTHROPIC_API_KEY.',
    token:
      'The session is billed to a token, and a new `claude` finds none. Schedule it from a shell that has ANTHROPIC_AUTH_TOKEN.',
    cloud:
      "The session runs on a cloud provider, and a new `claude` finds no login for it. Schedule it from the session's own shell.",
  }[billing];
}
