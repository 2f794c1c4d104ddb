import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { uncommitted } from '../../src/git/repository.ts';
import { removeSandboxLeftovers, sandboxGitEnv, sandboxGitPaths } from '../../src/git/sandbox.ts';
import { realClaude } from '../support/claude.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { needSandbox } from '../support/needs.ts';
import { sandbox } from '../support/sandbox.ts';

for (const start of ['project', 'project/[app]', 'linked', 'linked/app']) {
  test(`a sandboxed agent started in ${start} can add everything and commit`, async (context) => {
    needSandbox(context);
    const box = sandbox(context, {
      env: { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'user.name', GIT_CONFIG_VALUE_0: 'Kept' },
    });
    box.git('worktree', 'add', '-q', '../linked');
    const cwd = join(box.home, start);
    box.write('../.config/git/ignore', '*.swp');
    box.write(join(cwd, '.vscode/tasks.json'), '{}');
    const claude = await realClaude(context, box, { trusted: [cwd] });
    const commit = 'touch new.txt new.swp && git add -A && git commit -qm Sandboxed';
    const tamper = 'git config overtime.test yes; touch "$(git rev-parse --git-path hooks)/new-hook"';
    claude.api.answer = inTurn(bash(commit), bash(tamper), {});

    const env = await sandboxGitEnv(cwd, box.state, box.env);
    const filesystem = await sandboxGitPaths(cwd, box.env);
    const settings = {
      sandbox: { enabled: true, failIfUnavailable: true, allowUnsandboxedCommands: false, filesystem },
    };
    const flags = [
      '--permission-mode',
      'acceptEdits',
      '--allowedTools',
      'Bash',
      '--settings',
      JSON.stringify(settings),
    ];
    await claude.print('Commit.', flags, { cwd, env });

    const last = box.git('-C', cwd, 'show', '--relative', '--name-only', '--format=%an: %s');
    expect(last, claude.api.requests[1].turn).toBe('Kept: Sandboxed\n\n.vscode/tasks.json\nnew.txt');
    expect(box.git('-C', cwd, 'status', '--porcelain')).toBe('');
    expect(box.git('config', '--list')).not.toMatch(/overtime|excludesfile/);
    expect(existsSync(join(box.project, '.git/hooks/new-hook'))).toBe(false);
  });
}

test('what a killed sandbox leaves behind is not taken for work, and can be removed', async (context) => {
  needSandbox(context);
  const box = sandbox(context);
  box.write('.mcp.json', '');
  const claude = await realClaude(context, box);
  claude.api.answer = inTurn(bash('touch started; sleep 60'), {});
  const flags = ['-p', '--allowedTools', 'Bash', '--settings', '{"sandbox":{"enabled":true}}'];
  const running = box.run(claude.file, [...flags, '--permission-mode', 'acceptEdits'], { input: 'Wait.' });
  await expect.poll(() => existsSync(join(box.project, 'started'))).toBe(true);
  running.kill('SIGKILL');
  await running;

  expect(existsSync(join(box.project, '.bashrc'))).toBe(true);
  expect((await uncommitted(box.project, box.env)).map(({ path }) => path)).toEqual(['.mcp.json', 'started']);
  await removeSandboxLeftovers(box.project, box.env);
  expect(box.git('status', '--porcelain')).toBe('?? .mcp.json\n?? started');
  box.git('config', 'user.name', 'Works');
});
