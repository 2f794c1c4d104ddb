import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { mockApi } from './mock-api.ts';
import { need } from './needs.ts';
import { ROOT } from './sandbox.ts';
import { terminal } from './terminal.ts';

const BINARY = join(ROOT, `node_modules/@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`);
const LOGIN = {
  accessToken: 'dummy-token',
  refreshToken: 'dummy-refresh',
  expiresAt: 4102444800000,
  scopes: ['user:inference', 'user:profile'],
  subscriptionType: 'max',
};

/** Puts the pinned Claude Code on the sandbox's PATH, with a dummy login (`subscription` or `key`) and a mock API. */
export async function realClaude(context, box, { login = 'subscription', trusted = [box.project] } = {}) {
  need(context, process.env.OVERTIME_TEST_ISOLATED, 'a private network (scripts/isolated.sh)');
  need(context, existsSync(BINARY), 'the pinned Claude Code');
  const api = await mockApi();
  box.defer(api.close);
  const file = join(box.bin, 'claude');
  symlinkSync(BINARY, file);
  Object.assign(box.env, {
    ANTHROPIC_BASE_URL: api.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '1',
  });
  if (login === 'key') box.env.ANTHROPIC_API_KEY = 'dummy-key';
  else box.write(join(box.claudeDir, '.credentials.json'), JSON.stringify({ claudeAiOauth: LOGIN }), 0o600);
  box.write(
    join(box.env.CLAUDE_CONFIG_DIR ?? box.home, '.claude.json'),
    JSON.stringify({
      hasCompletedOnboarding: true,
      theme: 'dark',
      customApiKeyResponses: login === 'key' ? { approved: ['dummy-key'] } : { rejected: ['dummy-key'] },
      projects: Object.fromEntries(trusted.map((folder) => [folder, { hasTrustDialogAccepted: true }])),
    }),
  );

  return {
    api,
    file,
    /** `claude -p`; resolves to its JSON result. */
    async print(prompt, args = [], more = {}) {
      const { stdout, stderr } = await box.run(file, ['-p', '--output-format', 'json', ...args], {
        input: prompt,
        ...more,
      });
      if (!stdout) throw new Error(`claude printed nothing: ${stderr}`);
      return JSON.parse(stdout);
    },
    /** The terminal UI, ready for a prompt. With no `args` at all it is in auto mode. */
    async open(args = ['--permission-mode', 'acceptEdits'], more = {}) {
      const term = terminal(box, file, args, more);
      await term.see('❯');
      return term;
    },
    transcript(sessionId) {
      const projects = join(box.claudeDir, 'projects');
      return readdirSync(projects)
        .map((folder) => join(projects, folder, `${sessionId}.jsonl`))
        .find(existsSync);
    },
  };
}
