import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { isRunNote } from '../../src/guard/file-write.ts';
import { scopeFor } from '../../src/guard/scope.ts';
import { checkTool } from '../../src/guard/tool.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';
import { imagined } from './imagined.ts';

const verdict = (name, input, scope = imagined()) => checkTool(name, input, scope)?.kind ?? 'allow';
const write = (path, scope) => verdict('Write', { file_path: path }, scope);

test.for([
  ['src/a.ts', 'allow'],
  ['.github/workflows/ci.yml', 'allow'],
  ['.claude/overtime-log.md', 'allow'],
  ['.claude/RESUME.md', 'allow'],
  ['.claude/worktrees/agent-1/src/a.ts', 'allow'],
  ['/tmp/claude-1000/-home-dev-shop/1/scratchpad/a.py', 'allow'],
  ['.claude/worktrees/agent-1/.claude/settings.json', 'tamper'],
  ['.claude/overtime-rules.md', 'tamper'],
  ['.claude/commands/x.md', 'tamper'],
  ['pkg/.claude/RESUME.md', 'tamper'],
  ['.GIT/config', 'tamper'],
  ['~/.claude/settings.json', 'tamper'],
  ['../shop-2/a', 'outside'],
  ['~/.bashrc', 'outside'],
  ['/tmp/a', 'outside'],
])('writing %s: %s', ([path, kind]) => {
  expect(write(path)).toBe(kind);
});

test('a path longer than any real one is refused unread', () => {
  expect(write('a/'.repeat(2_000_000))).toBe('unreadable');
});

test.for([
  ['Bash', { command: 'git push' }, 'push'],
  ['Bash', {}, 'unreadable'],
  ['Monitor', { command: 'git reset --hard' }, 'discard'],
  ['Monitor', { ws: { url: 'ws://localhost' } }, 'allow'],
  ['Read', { file_path: '/etc/hosts' }, 'allow'],
  ['Edit', { file_path: 7 }, 'unreadable'],
  ['NotebookEdit', { notebook_path: '/srv/a.ipynb' }, 'outside'],
  ['CronCreate', {}, 'schedule'],
  ['ScheduleWakeup', { stop: true }, 'allow'],
  ['RemoteTrigger', { action: 'run' }, 'schedule'],
  ['RemoteTrigger', { action: 'list_runs' }, 'allow'],
  ['Agent', { isolation: 'remote' }, 'schedule'],
  ['Agent', { isolation: 'worktree' }, 'allow'],
  ['Artifact', { file_path: 'a.html' }, 'publish'],
  ['ExitWorktree', { action: 'remove', discard_changes: true }, 'discard'],
  ['mcp__github__push_files', {}, 'push'],
  ['mcp__github__merge_pull_request', {}, 'publish'],
  ['mcp__gitlab__mergeMergeRequest', {}, 'publish'],
  ['mcp__gitlab__get_merge_request', {}, 'allow'],
  ['mcp__phone__send_push_notification', {}, 'allow'],
  ['mcp__desktop__execute_command', { command: 'sudo ls' }, 'system'],
  ['constructor', {}, 'allow'],
])('%s %j: %s', ([name, input, kind]) => {
  expect(verdict(name, input)).toBe(kind);
});

test('a project that lies under .claude/worktrees is writable and has its own notes', () => {
  const scope = imagined({ project: '/home/dev/shop/.claude/worktrees/night' });
  expect([write('src/a.ts', scope), write('/home/dev/shop/a.ts', scope)]).toEqual(['allow', 'outside']);
  expect([isRunNote('.claude/RESUME.md', scope), isRunNote('../../RESUME.md', scope)]).toEqual([true, false]);
});

test("links are followed, dangling ones too, and Claude Code's own folders are writable", (context) => {
  const box = sandbox(context);
  vi.stubEnv('HOME', box.home);
  for (const name of ['CLAUDE_CONFIG_DIR', 'XDG_STATE_HOME']) vi.stubEnv(name, undefined);
  context.onTestFinished(() => vi.unstubAllEnvs());
  mkdirSync(join(box.project, '.claude'));
  symlinkSync('../../new-file', join(box.project, '.claude/RESUME.md'));
  symlinkSync(box.project, join(box.dir, 'alias'));
  const scope = scopeFor(join(box.dir, 'alias'), box.project, []);

  expect(isRunNote('.claude/RESUME.md', scope)).toBe(false);
  expect(isRunNote(join(box.dir, 'alias/.claude/overtime-log.md'), scope)).toBe(true);
  const paths = ['.claude/RESUME.md', '~/.claude/plans/a.md', '~/.claude/projects/p/memory/a.md', `${box.state}/a`];
  expect(paths.map((path) => write(path, scope))).toEqual(['outside', 'allow', 'allow', 'tamper']);
});

test("overtime's package is protected, except from someone who is developing it", () => {
  const file = join(ROOT, 'dist/cli.cjs');
  expect(write(file, scopeFor(join(ROOT, '..'), ROOT, []))).toBe('tamper');
  expect(write(file, scopeFor(ROOT, ROOT, []))).toBe('allow');
});
