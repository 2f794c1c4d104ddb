import * as v from 'valibot';
import { isOn } from '../config/switches.ts';
import type { History } from '../transcript/history.ts';

/** What pays for a session: a subscription login, an API key, a gateway's token, or a cloud provider. */
export const Billing = v.picklist(['subscription', 'key', 'token', 'cloud']);
export type Billing = v.InferOutput<typeof Billing>;

export const KEY_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN'];
const CLOUD_VARIABLES = ['CLAUDE_CODE_USE_BEDROCK', 'CLAUDE_CODE_USE_VERTEX', 'CLAUDE_CODE_USE_FOUNDRY'];

const LOGIN_VARIABLES: Record<Billing, RegExp> = {
  subscription: /^CLAUDE_CODE_OAUTH_TOKEN$/,
  key: /^ANTHROPIC_API_KEY$/,
  token: /^ANTHROPIC_AUTH_TOKEN$/,
  cloud: /^(AWS_|GOOGLE_|AZURE_|ANTHROPIC_(FOUNDRY|AWS)_|CLAUDE_CODE_SKIP_\w+_AUTH$|ANTHROPIC_AUTH_TOKEN$)/,
};

/** Undefined if the transcript does not say, as before the first request. */
export function billingOf({ credential, provider }: History): Billing | undefined {
  if (/bedrock|vertex|foundry|aws|mantle/i.test(provider ?? '')) return 'cloud';
  if (credential === 'login') return 'subscription';
  return credential === 'key' || credential === 'token' ? credential : undefined;
}

export function choosesCloud(env: NodeJS.ProcessEnv): boolean {
  return CLOUD_VARIABLES.some((name) => isOn(env[name]));
}

export function isLoginVariable(name: string, billing: Billing): boolean {
  return LOGIN_VARIABLES[billing].test(name);
}

/** Whether the variable could make `claude -p` bill something else. It even sends a key that the user declined. */
export function isRivalLogin(name: string, billing: Billing): boolean {
  const rivals = (['subscription', 'key', 'token'] as const).some((other) => isLoginVariable(name, other));
  return rivals && !isLoginVariable(name, billing);
}

/** Settings that outrank a key in the user's or the project's own. */
export function billingSettings(billing: Billing): { env?: Record<string, string>; apiKeyHelper?: string } {
  if (billing !== 'subscription') return {};
  const names = [...KEY_VARIABLES, ...CLOUD_VARIABLES];
  return { env: Object.fromEntries(names.map((name) => [name, ''])), apiKeyHelper: '' };
}
