import fc from 'fast-check';
import { expect, test } from 'vitest';
import { launchIn } from '../../src/claude/launch.ts';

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
