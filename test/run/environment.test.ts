import { expect, test } from 'vitest';
import { captureEnvironment } from '../../src/run/environment.ts';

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

test('secrets are kept too, and held off the disk unless passEnv names them or they are the login', () => {
  const secrets = {
    ...named('GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'PGPASSWORD', 'MYSQL_PWD', 'SENTRY_DSN', 'npm_config__authToken'),
    ...named('OPENAI_API_KEY', 'BW_SESSION', 'DB_PASS'),
    DATABASE_URL: 'postgres://me:pw@db/app',
    ANYTHING: 'q7Lm2Xv9Rt4Kp8Zw3Nb6',
  };
  const env = {
    ...secrets,
    ...named('AUTH_MODE', 'SSH_AUTH_SOCK', 'GIT_CONFIG_KEY_0', 'DEPLOY_TOKEN', 'ANTHROPIC_API_KEY'),
    AWS_ACCESS_KEY_ID: 'test',
    GOOGLE_APPLICATION_CREDENTIALS: '/dev/null',
    https_proxy: 'http://me:pw@proxy:3128',
  };
  expect(captureEnvironment(env, 'key', ['DEPLOY_TOKEN'])).toEqual({
    env,
    dropped: [],
    held: Object.keys(secrets).sort(),
  });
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
  expect(captureEnvironment(env, 'key', [])).toEqual({ env: {}, dropped: [], held: [] });
});

test('only the login that the session used is kept, even against passEnv', () => {
  const env = named('ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN');
  expect(kept(env, 'subscription', ['ANTHROPIC_API_KEY'])).toEqual(['CLAUDE_CODE_OAUTH_TOKEN']);
  expect(kept(env, 'key')).toEqual(['ANTHROPIC_API_KEY']);
  expect(kept(env, 'token')).toEqual(['ANTHROPIC_AUTH_TOKEN']);
  expect(kept(env, 'cloud')).toEqual(['ANTHROPIC_AUTH_TOKEN']);
});
