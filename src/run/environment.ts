import * as v from 'valibot';
import { type Billing, isLoginVariable, isRivalLogin } from '../claude/billing.ts';
import { jobFile } from '../jobs/files.ts';
import { Failure } from '../system/errors.ts';
import { readText, writeAtomic } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

export type Environment = Record<string, string>;

const Stored = v.object({ version: v.literal(1), env: v.record(v.string(), v.string()) });

/** What describes one process, terminal or service, or would make a run wait, skip hooks or leave no transcript. */
const PER_PROCESS = new RegExp(
  `^(${[
    'CLAUDECODE|AI_AGENT|CLAUDE_(PID|EFFORT|PROJECT_DIR|ENV_FILE|PLUGIN_\\w+)',
    'CLAUDE_CODE_(SESSION_\\w+|CHILD_\\w+|MESSAGING_\\w+|ENTRYPOINT|EXECPATH|SSE_PORT|RETRY_WATCHDOG\\w*|\\w+_FILE_DESCRIPTOR)',
    'CLAUDE_CODE_(SIMPLE|SAFE_MODE|SKIP_PROMPT_HISTORY)|OVERTIME_(JOB|WRAP\\w*|STATUS_BESIDE)',
    '_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TMUX\\w*|STY|SSH_TTY|GPG_TTY|INVOCATION_ID|JOURNAL_STREAM|NOTIFY_SOCKET|XPC_\\w+',
  ].join('|')})$`,
);
const SECRET_NAME =
  /(^|_)(PASS|PWD|PAT|AUTH|AUTHORIZATION|KEYS?|DSN|JWT|COOKIE|BEARER|WEBHOOK|CREDS|SALT)(_|$)|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|API_?KEY|PRIVATE_?KEY|TOKEN(?!S|IZER)|^(BW|OP)_SESSION/i;
const SECRET_VALUE =
  /^(sk-|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AKIA|eyJ[\w-]{10})|-----BEGIN |:\/\/[^/\s:@]*:[^/\s@]+@/;
/** These look secret, but the session cannot connect, fetch or sign without them. */
const NEEDED =
  /^((https?|all|no)_proxy|SSH_AUTH_SOCK|GIT_CONFIG_(KEY|VALUE)_\d+|ANTHROPIC_(BASE_URL|CUSTOM_HEADERS)|CLAUDE_CODE_(CLIENT_KEY\w*|API_KEY_HELPER_TTL_MS))$/i;

/** The part of a session's environment that its run gets, and the names of the secrets left out. */
export function captureEnvironment(
  source: NodeJS.ProcessEnv,
  billing: Billing,
  passEnv: string[],
): { env: Environment; dropped: string[] } {
  const env: Environment = {};
  const dropped: string[] = [];
  for (const [name, value] of Object.entries(source)) {
    if (value === undefined || PER_PROCESS.test(name)) continue;
    const wanted = isLoginVariable(name, billing) || NEEDED.test(name) || passEnv.includes(name);
    if (isRivalLogin(name, billing) || (looksSecret(name, value) && !wanted)) dropped.push(name);
    else env[name] = value;
  }
  return { env, dropped: dropped.sort() };
}

export function saveEnvironment(id: string, env: Environment): void {
  writeAtomic(jobFile(id, 'env.json'), JSON.stringify({ version: 1, env }));
}

export function readEnvironment(id: string): Environment {
  const stored = parseIfValid(Stored, readText(jobFile(id, 'env.json')));
  if (!stored) throw new Failure("The session's stored environment is missing or damaged. Schedule the job again.");
  return stored.env;
}

/** Blanks out the secrets that a run holds, wherever the agent repeats them. */
export function redactor(env: NodeJS.ProcessEnv): (text: string) => string {
  const secrets = Object.entries(env).filter(
    ([name, value = '']) => value.length >= 8 && (looksSecret(name, value) || name === 'ANTHROPIC_CUSTOM_HEADERS'),
  );
  const hidden = secrets.filter(
    ([name, value]) => !/^(GIT_CONFIG_KEY|SSH_AUTH)_/.test(name) && !value?.startsWith('/'),
  );
  return (text) => hidden.reduce((rest, [name, value = '']) => rest.replaceAll(value, () => `[${name}]`), text);
}

function looksSecret(name: string, value: string): boolean {
  return value !== '' && (SECRET_NAME.test(name) || SECRET_VALUE.test(value));
}
