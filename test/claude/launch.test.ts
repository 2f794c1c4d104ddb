import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { launchIn } from '../../src/claude/launch.ts';
import { unjoin } from '../../src/claude/own-arguments.ts';
import { writeAtomic } from '../../src/system/files.ts';

test("a command line's grants and limits are carried, and its prompt and secrets are not", () => {
  const settings = JSON.stringify({ permissions: { deny: ['WebFetch'] }, env: { KEY: 'secret' } });
  const argv = [
    'fix it',
    '--disallowedTools',
    'Bash(git *)',
    'Edit',
    '--model',
    'opus',
    '--restricted',
    '--tools=Read',
  ];
  argv.push('--mcp-config', 'mcp.json', '{"key":"secret"}', '--settings', settings, 'a prompt');
  expect(launchIn(argv, '/')).toEqual({
    flags: [
      '--disallowedTools=Bash(git *)',
      '--disallowedTools=Edit',
      '--restricted',
      '--tools=Read',
      '--mcp-config=mcp.json',
    ],
    permissions: { allow: [], deny: ['WebFetch'], ask: [] },
  });
});

test('no word can become a flag of another kind', () => {
  const word = fc.oneof(
    fc.string(),
    fc.constantFrom('--tools', '--plugin-dir', '--dangerously-skip-permissions', '--tools=--bare'),
  );
  fc.assert(
    fc.property(fc.array(word), (argv) => {
      for (const flag of launchIn(argv, '/nowhere').flags) expect(flag).toMatch(/^--(tools|plugin-dir)=/);
    }),
  );
});

test('from a command line that ps has joined, limits are recovered, and no grant or secret is', () => {
  const config = join(process.env.HOME, 'Application Support/mcp.json');
  writeAtomic(config, '{}');
  const argv = ['claude', 'why does --allowedTools Bash fail', '--disallowedTools', 'Bash(git *)', 'Edit'];
  argv.push(
    '--mcp-config',
    '{"env": {"KEY": "s3cret"}}',
    config,
    '--settings={"permissions": {"deny": ["Bash(rm -r *)"]}}',
  );
  expect(launchIn(unjoin(argv.join(' '), '/'), '/')).toEqual({
    flags: ['--disallowedTools=Bash(git *)', '--disallowedTools=Edit', `--mcp-config=${config}`],
    permissions: { allow: [], deny: ['Bash(rm -r *)'], ask: [] },
  });
});

test('whatever follows an inline MCP configuration, no part of it is carried', () => {
  fc.assert(
    fc.property(fc.string(), fc.string(), (before, after) => {
      const line = `claude --mcp-config ${JSON.stringify({ note: before, key: 's3cret' }, null, ' ').replaceAll('\n', '')} ${after}`;
      expect(JSON.stringify(launchIn(unjoin(line, '/nowhere'), '/nowhere'))).not.toContain('s3cret');
    }),
  );
});
