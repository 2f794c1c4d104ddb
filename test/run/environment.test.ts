import { expect, test } from 'vitest';
import { captureEnvironment, redactor } from '../../src/run/environment.ts';

const kept = (env, billing = 'subscription', passEnv = []) =>
  Object.keys(captureEnvironment(env, billing, passEnv).env);
const named = (...names) => Object.fromEntries(names.map((name) => [name, 'value']));

test("what the session's work depends on is kept", () => {
  const env = {
    ...named('PATH', 'VIRTUAL_ENV', 'NVM_DIR', 'SSH_AUTH_SOCK', 'GIT_AUTHOR_NAME', 'GIT_CONFIG_KEY_0', 'XAUTHORITY'),
    ...named(
      'MAX_THINKING_TOKENS',
      'TOKENIZERS_PARALLELISM',
      'CLAUDE_CONFIG_DIR',
      'KEYBOARD_LAYOUT',
      'BURNSTOP_BUDGET',
    ),
    https_proxy: 'http://me:pw@proxy:3128',
    DATABASE_URL: 'postgres://localhost/app',
  };
  expect(kept(env)).toEqual(Object.keys(env));
});

test('secrets are dropped by name or by look, and named', () => {
  const env = {
    ...named('GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'MYSQL_PWD', 'SENTRY_DSN', 'npm_config__authToken'),
    ...named('OPENAI_API_KEY', 'BW_SESSION', 'DB_PASS'),
    DATABASE_URL: 'postgres://me:pw@db/app',
    ANYTHING: 'ghp_0123456789',
  };
  expect(captureEnvironment(env, 'subscription', [])).toEqual({ env: {}, dropped: Object.keys(env).sort() });
  expect(kept(env, 'subscription', ['GITHUB_TOKEN'])).toEqual(['GITHUB_TOKEN']);
});

test("Claude Code's per-process variables go without a word", () => {
  const env = named(
    'CLAUDECODE',
    'CLAUDE_PID',
    'CLAUDE_CODE_SESSION_ID',
    'CLAUDE_CODE_MESSAGING_TOKEN',
    'CLAUDE_CODE_RETRY_WATCHDOG',
    'PWD',
  );
  expect(captureEnvironment(env, 'key', [])).toEqual({ env: {}, dropped: [] });
});

test('only the login that the session used is kept, even against passEnv', () => {
  const env = named('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN', 'AWS_SESSION_TOKEN');
  expect(kept(env, 'subscription', ['ANTHROPIC_API_KEY'])).toEqual(['CLAUDE_CODE_OAUTH_TOKEN']);
  expect(kept(env, 'key')).toEqual(['ANTHROPIC_API_KEY']);
  expect(kept(env, 'token')).toEqual(['ANTHROPIC_AUTH_TOKEN']);
  expect(kept(env, 'cloud')).toEqual(['ANTHROPIC_AUTH_TOKEN', 'AWS_SESSION_TOKEN']);
});

test('the log blanks out secrets and nothing else', () => {
  const redact = redactor({ API_KEY: 'hunter2$&hunter2', PWD: '/home/dev/app', EDITOR: 'notepadqq' });
  expect(redact('hunter2$&hunter2 in /home/dev/app with notepadqq')).toBe('[API_KEY] in /home/dev/app with notepadqq');
});
