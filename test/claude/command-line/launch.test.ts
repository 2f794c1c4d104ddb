import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFlags } from '../../../src/claude/command-line/flags.ts';
import { launchIn } from '../../../src/claude/command-line/launch.ts';
import { unjoin } from '../../../src/claude/command-line/own-arguments.ts';
import { choosesCloud } from '../../../src/claude/login/billing.ts';
import { writeAtomic } from '../../../src/system/files.ts';
import { realClaude } from '../../support/claude.ts';
import { sandbox } from '../../support/sandbox.ts';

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

test.for([
  [['--allowedTools=Read', 'Fix the Bash script'], ['--allowedTools=Read']],
  [['--mcp-config=x.json', 'Fix it'], ['--mcp-config=x.json']],
  [['--tools', 'Read', '- fix the Bash script', 'Bash'], ['--tools=Read']],
  [['--append-system-prompt', '--allowedTools', 'Bash'], []],
  [['-pn', '--allowedTools=Bash'], []],
  [['--', '--allowedTools', 'Bash'], []],
])('a prompt or a value is never taken for a permission: %j', ([argv, flags]) => {
  expect(launchIn(argv, '/').flags).toEqual(flags);
});

test('nor is a prompt that ps has joined to a flag with its value', () => {
  const flags = (line) => launchIn(unjoin(line, process.cwd()), '/').flags;
  expect(flags('claude --tools=Read Fix the Bash script')).toEqual(['--tools=Read']);
  expect(flags('claude --mcp-config=package.json README.md is wrong')).toEqual(['--mcp-config=package.json']);
  expect(flags('claude --mcp-config gone.json --tools Read')).toEqual(['--tools=Read']);
});

test('whatever the prompt, it adds nothing to a flag that has its value', () => {
  const flag = fc.constantFrom('--allowedTools=Read', '--tools=', '--mcp-config=x.json', '--restricted');
  const prompt = fc.string().filter((text) => !/^--\w/.test(text));
  const property = fc.property(fc.array(flag), prompt, (flags, text) => {
    expect(launchIn([...flags, text], '/').flags).toEqual(flags);
  });
  fc.assert(property, { seed: 1 });
});

test('every flag in the real help takes the words that the help says, and on and off read alike', async (context) => {
  const box = sandbox(context);
  await realClaude(context, box);
  const { stdout } = await box.run('claude', ['--help']);
  const listed = [...stdout.matchAll(/^ {2}((?:-[\w-]+(?:, )?)+)(?: ([<[]\S+))?/gm)];
  expect(listed.length).toBeGreaterThan(40);
  const taken = (...args) => readFlags(args).flags[0].values.length;
  const wrong = listed.flatMap(([, names, value = '']) => {
    const expected = [value.includes('...') ? 2 : Number(value !== ''), Number(value.startsWith('<'))];
    return names.split(', ').filter((name) => `${[taken(name, 'a', 'b'), taken(name, '--print')]}` !== `${expected}`);
  });
  expect(wrong).toEqual([]);

  for (const value of ['0', 'false', '2', '1', 'yes', ' ON ']) {
    const env = { CLAUDE_CODE_USE_BEDROCK: value };
    const status = JSON.parse((await box.run('claude', ['auth', 'status', '--json'], { env })).stdout);
    expect([value, choosesCloud(env)]).toEqual([value, status.apiProvider === 'bedrock']);
  }
});
