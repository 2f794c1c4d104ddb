import * as v from 'valibot';
import { type Billing, isLoginVariable, isRivalLogin } from '../claude/login/billing.ts';
import { heldSecrets, holdSecrets } from '../jobs/held-secrets.ts';
import type { Job } from '../jobs/job.ts';
import { digestOf } from '../secrets/known.ts';
import { learnVariables } from '../secrets/learn.ts';
import { isGuessable } from '../secrets/values.ts';
import { isSecretVariable } from '../secrets/variables.ts';
import { jobFile } from '../state/paths.ts';
import { Failure } from '../system/errors.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { placeholderFor } from './briefing/lost-secrets.ts';

export type Environment = Record<string, string>;

const Stored = v.object({ version: v.literal(1), env: v.record(v.string(), v.string()) });
/** Every secret in `env` is a placeholder. Its digest tells whether a later shell has the same value. */
const Outline = v.object({ ...Stored.entries, digests: v.record(v.string(), v.number()) });

/** What describes one process, terminal or service, or would make a run wait, skip hooks or leave no transcript. */
const PER_PROCESS = new RegExp(
  `^(${[
    'CLAUDECODE|AI_AGENT|CLAUDE_(PID|EFFORT|PROJECT_DIR|JOB_DIR|ENV_FILE|PLUGIN_\\w+)',
    'CLAUDE_CODE_(SESSION_\\w+|CHILD_\\w+|MESSAGING_\\w+|ENTRYPOINT|EXECPATH|SSE_PORT|RETRY_WATCHDOG\\w*|\\w+_FILE_DESCRIPTOR)',
    'CLAUDE_CODE_(SIMPLE|SAFE_MODE|SKIP_PROMPT_HISTORY)|OVERTIME_(JOB|WRAP\\w*|STATUS_BESIDE)',
    '_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TMUX\\w*|STY|SSH_TTY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|XPC_\\w+',
  ].join('|')})$`,
);
/** Part of the login: without them Claude Code cannot connect. */
const CONNECTION = /^((https?|all)_proxy|ANTHROPIC_(BASE_URL|CUSTOM_HEADERS)|CLAUDE_CODE_CLIENT_KEY\w*)$/i;

/** The session's environment for its run. `dropped` names the rival logins, and `held` the secrets to keep off the disk. */
export function captureEnvironment(
  source: NodeJS.ProcessEnv,
  billing: Billing,
  passEnv: string[],
): { env: Environment; dropped: string[]; held: string[] } {
  const env: Environment = {};
  const dropped: string[] = [];
  for (const [name, value] of Object.entries(source)) {
    if (value === undefined || PER_PROCESS.test(name)) continue;
    if (isRivalLogin(name, billing)) dropped.push(name);
    else env[name] = value;
  }
  const held = secretsIn(env).flatMap(([name]) => (isPartOfLogin(name, billing) || passEnv.includes(name) ? [] : name));
  return { env, dropped: dropped.sort(), held: held.sort() };
}

export function saveEnvironment({ id, setup }: Job, env: Environment): void {
  const secrets = secretsIn(env);
  const held = secrets.filter(([name]) => setup.heldEnv?.includes(name));
  const without = (hidden: [string, string][]): Environment => ({
    ...env,
    ...Object.fromEntries(hidden.map(([name, value]) => [name, placeholderFor(value)])),
  });
  writeAtomic(jobFile(id, 'env.json'), JSON.stringify({ version: 1, env: without(held) }));
  holdSecrets(id, 'env', Object.fromEntries(held));
  const digests = Object.fromEntries(secrets.map(([name, value]) => [name, checkOf(id, value)]));
  writeAtomic(jobFile(id, 'env-outline.json'), JSON.stringify({ version: 1, env: without(secrets), digests }));
}

/** A secret that is gone is a placeholder. Were it unset, programs would fall back to another database or account. */
export function readEnvironment({ id, setup }: Job): Environment {
  const stored = parseIfValid(Stored, readText(jobFile(id, 'env.json')));
  if (!stored) throw new Failure("The session's stored environment is missing or damaged. Schedule the job again.");
  const env = { ...neverStored(setup), ...stored.env, ...heldSecrets(id).env };
  learnVariables(env);
  return env;
}

/**
 * The environment of a job that has ended. Its secrets are gone, so each is taken from `shell` if it is the same there,
 * and is a placeholder if not. Undefined for a job of version 0.1, which left nothing.
 */
export function endedEnvironment(id: string, shell: NodeJS.ProcessEnv): Environment | undefined {
  const outline = parseIfValid(Outline, readText(jobFile(id, 'env-outline.json')));
  if (!outline) return undefined;
  const same = Object.entries(shell).filter(
    ([name, value = '']) => name in outline.digests && outline.digests[name] === checkOf(id, value),
  );
  return { ...outline.env, ...(Object.fromEntries(same) as Environment) };
}

/** Placeholders for the secrets of a job of version 0.1, which lists them all as dropped. */
export function neverStored({ droppedEnv, billing }: Job['setup']): Environment {
  const names = droppedEnv.filter((name) => !isRivalLogin(name, billing));
  return Object.fromEntries(names.map((name) => [name, placeholderFor('')]));
}

export function isPartOfLogin(name: string, billing: Billing): boolean {
  return isLoginVariable(name, billing) || CONNECTION.test(name);
}

/** A weak password's is salted, slow, and so short that any list of guesses has many that fit. */
function checkOf(id: string, value: string): number {
  if (!isGuessable(value)) return digestOf(value);
  return process.getBuiltinModule('node:crypto').scryptSync(value, id, 2).readUInt16BE();
}

function secretsIn(env: Environment): [string, string][] {
  return Object.entries(env).filter(
    ([name, value]) => isSecretVariable(name, value) && value !== placeholderFor(value),
  );
}
