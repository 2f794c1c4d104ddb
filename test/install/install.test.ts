import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { beforeEach, expect, test, vi } from 'vitest';
import { besideIn, hookGroups } from '../../src/install/hook-command.ts';
import { install, uninstall } from '../../src/install/install.ts';
import { Failure } from '../../src/system/errors.ts';
import { readText } from '../../src/system/files.ts';

const at = (path) => join(process.env.HOME, path);
const SETTINGS = at('.claude/settings.json');
const read = () => JSON.parse(readText(SETTINGS).replace(/^\ufeff/, ''));
const tree = () => readdirSync(at('.claude'), { recursive: true }).sort();
const handler = (command) => ({ hooks: [{ type: 'command', command }] });

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}

function reset(settings) {
  for (const name of readdirSync(at(''))) rmSync(at(name), { recursive: true });
  mkdirSync(at('.claude'));
  if (settings !== undefined) write(SETTINGS, settings);
}
beforeEach(() => {
  vi.unstubAllEnvs();
  reset();
});

/** The commands then lie among the user's own. */
const withoutModule = () => vi.stubEnv('OVERTIME_MODULE', '0');

const command = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(`echo "it's $HOME"; exit 0`, "'", '', 'a\nb'));
const values = fc.record(
  {
    env: fc.dictionary(fc.string(), fc.string({ unit: 'grapheme' }), { maxKeys: 2 }),
    hooks: fc.dictionary(
      fc.constantFrom('SessionStart', 'PreToolUse', 'Notification'),
      fc.array(command.map(handler), { maxLength: 2 }),
    ),
    statusLine: fc.record(
      { type: fc.constant('command'), command, refreshInterval: fc.constantFrom(0, 1, 10) },
      { requiredKeys: ['type', 'command'] },
    ),
    other: fc.jsonValue({ maxDepth: 2 }),
  },
  { requiredKeys: [] },
);
const saved = fc
  .tuple(
    values,
    fc.constantFrom('', '\ufeff'),
    fc.constantFrom('', '\t', 2, 4),
    fc.constantFrom('\n', '\r\n'),
    fc.constantFrom('', '\n', '\n\n'),
  )
  .map(([value, bom, indent, eol, end]) => `${bom}${JSON.stringify(value, null, indent)}${end}`.replaceAll('\n', eol));
const unusual = [
  undefined,
  '',
  ' \n',
  '\ufeff',
  '{ }',
  '{"hooks":{\n},"n":1.0e3,"big":12345678901234567890,"s":"\\u00e9"}',
];

test('install changes nothing the second time, and uninstall gives back every byte', async () => {
  const property = fc.asyncProperty(saved, async (original) => {
    reset(original);
    const before = original?.trim() ? read() : {};
    await install(false);
    const { hooks, statusLine, ...rest } = read();
    for (const [event, group] of hookGroups()) expect(hooks[event]).toEqual([...(before.hooks?.[event] ?? []), group]);
    expect(besideIn(statusLine.command)).toBe(before.statusLine?.command);
    expect(rest).toEqual({ ...before, hooks: undefined, statusLine: undefined });
    expect((await install(false)).changed).toEqual([]);

    await uninstall(false);
    expect(readText(SETTINGS)).toBe(original);
    expect(tree()).toEqual(original === undefined ? [] : ['settings.json']);
    expect((await uninstall(false)).changed).toEqual([]);
  });
  await fc.assert(property, { numRuns: 40, examples: unusual.map((text) => [text]) });
});

test('edits survive uninstall when the file has been rewritten, as Claude Code does', async () => {
  const property = fc.asyncProperty(saved, async (original) => {
    reset(original);
    const edit = (settings) => {
      const SessionStart = [...(settings.hooks?.SessionStart ?? []), handler('mine')];
      return { ...settings, model: 'opus', hooks: { ...settings.hooks, SessionStart } };
    };
    const expected = edit(read());
    await install(false);
    write(SETTINGS, JSON.stringify(edit(read()), null, 2));
    expect((await install(false)).changed).toEqual([]);
    await uninstall(false);
    expect(read()).toEqual(JSON.parse(JSON.stringify(expected)));
  });
  await fc.assert(property, { numRuns: 25 });
});

test('an edit by hand keeps its bytes and those around it', async () => {
  const original = '{\r\n\t"model" : "opus",\r\n\t"env": {"A": "1"}\r\n}\r\n';
  write(SETTINGS, original);
  await install(false);
  expect(readText(SETTINGS)).not.toMatch(/[^\r]\n|\n /);
  write(SETTINGS, readText(SETTINGS).replace('opus', 'haiku'));
  await uninstall(false);
  expect(readText(SETTINGS)).toBe(original.replace('opus', 'haiku'));
});

test.for([() => 'new-line', (ours) => `${ours} | lolcat`])(
  'a status line that the user has set since stays',
  async (replace) => {
    write(SETTINGS, '{"statusLine":{"type":"command","command":"old-line"}}');
    await install(false);
    const statusLine = { type: 'command', command: replace(read().statusLine.command) };
    write(SETTINGS, JSON.stringify({ ...read(), statusLine }));
    await install(false);
    await uninstall(false);
    expect(read()).toEqual({ statusLine });
  },
);

test("hooks of another version are replaced, and the user's hook in one of our groups stays", async () => {
  await install(false);
  const { hooks, statusLine } = read();
  hooks.SessionEnd[0].hooks.push({ type: 'command', command: 'mine' });
  hooks.Notification = hooks.StopFailure;
  write(SETTINGS, JSON.stringify({ hooks: { ...hooks, StopFailure: undefined }, statusLine }));
  expect((await install(false)).changed).toEqual([SETTINGS]);
  expect(Object.keys(read().hooks).sort()).toEqual(
    hookGroups()
      .map(([event]) => event)
      .sort(),
  );
  await uninstall(false);
  expect(read()).toEqual({ hooks: { SessionEnd: [handler('mine')] } });
});

test('uninstall needs no backup', async () => {
  const original = '{\n  "statusLine": {\n    "type": "command",\n    "command": "echo \'hi\'"\n  }\n}\n';
  write(SETTINGS, original);
  await install(false);
  rmSync(at('.local'), { recursive: true });
  await uninstall(false);
  expect(readText(SETTINGS)).toBe(original);
});

test.for([true, false])('links stay links and modes stay (targets exist: %s)', async (exist) => {
  withoutModule();
  if (exist) {
    write(at('dotfiles/settings.json'), '{}');
    chmodSync(at('dotfiles/settings.json'), 0o664);
    mkdirSync(at('dotfiles/commands'));
  }
  for (const name of ['settings.json', 'commands']) symlinkSync(`../dotfiles/${name}`, at(`.claude/${name}`));
  await install(false);
  expect(readText(at('dotfiles/settings.json'))).toContain('SessionStart');
  expect(statSync(SETTINGS).mode & 0o777).toBe(exist ? 0o664 : 0o600);
  expect(readdirSync(at('dotfiles/commands'))).toContain('overtime.md');
  await uninstall(false);
  for (const name of ['settings.json', 'commands'])
    expect(lstatSync(at(`.claude/${name}`)).isSymbolicLink()).toBe(true);
  expect(readText(SETTINGS)).toBe(exist ? '{}' : undefined);
  expect(readdirSync(at('dotfiles/commands'))).toEqual([]);
});

test.for(['settings.json', 'commands'])('a read-only %s is refused before anything is written', async (name) => {
  withoutModule();
  write(SETTINGS, '{}');
  mkdirSync(at('.claude/commands'));
  chmodSync(at(`.claude/${name}`), 0o555);
  await expect(install(false)).rejects.toThrow(`${at(`.claude/${name}`)} is read-only`);
  expect([tree(), readText(SETTINGS)]).toEqual([['commands', 'settings.json'], '{}']);
});

test("the user's commands and skills are kept, and ours makes way for a skill added later", async () => {
  write(at('.claude/commands/budget.md'), 'Mine');
  symlinkSync('away', at('.claude/commands/budget-arm.md'));
  expect((await install(false)).keptCommands).toEqual(['budget', 'budget-arm']);
  write(at('.claude/skills/overtime/SKILL.md'), 'Mine too');
  await uninstall(false);
  expect(readdirSync(at('.claude/commands'))).toEqual(['budget-arm.md', 'budget.md']);
  expect(readText(at('.claude/commands/budget.md'))).toBe('Mine');
  expect(existsSync(at('.claude/commands/away'))).toBe(false);
});

test.for(
  [
    ['{\n  "a": 1,\n}', 'line 3: a comma before "}"'],
    ['{\n  // why\n}', 'line 2: a comment'],
    ['{\n  "a": 1\n  "b": 2\n}', 'line 3: comma expected'],
    ['{\n“a”: 1}', 'line 2: “ in place of a plain double quote'],
    ['{"hooks": {},\n"hooks": {}}', 'line 2: "hooks" is given twice'],
    ['{"a":\nNaN}', 'line 2: "NaN" is not JSON'],
    ['{"hooks": []}', 'hooks: Expected an object, not a list'],
    ['[]', 'top level'],
    [Buffer.from('{\n\n"name": "Zoë"}', 'latin1'), 'line 3: not saved as UTF-8'],
    [Buffer.from('\ufeff{}', 'utf16le'), 'line 1: not saved as UTF-8'],
    ['['.repeat(1e6), 'line 1: nested more than 64 deep'],
    [' '.repeat(3e6), 'it is larger than 2 MB'],
  ].map(([content, cause]) => ({ content, cause })),
)('unreadable settings are refused unchanged: $cause', async ({ content, cause }) => {
  write(SETTINGS, content);
  for (const change of [install, uninstall])
    await expect(change(false)).rejects.toThrow(`Cannot read ${SETTINGS}: ${cause}`);
  expect(readFileSync(SETTINGS).equals(Buffer.from(content))).toBe(true);
  expect(tree()).toEqual(['settings.json']);
});

test('a damaged file is refused with a reason or else is valid JSON', async () => {
  const property = fc.asyncProperty(
    saved,
    fc.nat(),
    fc.string({ unit: fc.constantFrom(...'{}[]",:\\/ \t\v0-é\u00a0'), maxLength: 2 }),
    async (text, cut, junk) => {
      const place = cut % text.length;
      reset(text.slice(0, place) + junk + text.slice(place + 1));
      const outcome = await install(true).catch((error) => error);
      expect(outcome instanceof Failure || outcome.changed.includes(SETTINGS)).toBe(true);
    },
  );
  await fc.assert(property, { numRuns: 100 });
});

test('a dry run names the same files and writes none', async () => {
  const planned = await install(true);
  expect(readdirSync(at(''), { recursive: true })).toEqual(['.claude']);
  expect(await install(false)).toEqual(planned);
  const installed = tree();
  const doomed = await uninstall(true);
  expect(tree()).toEqual(installed);
  expect(await uninstall(false)).toEqual(doomed);
});
