import { execFileSync } from 'node:child_process';
import { lstatSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { loadSettings, surveySettings } from '../../src/settings/load.ts';
import { saveSetting, unsetSetting } from '../../src/settings/save.ts';
import { KEYS, TABLE } from '../../src/settings/table.ts';

let project = '';
let config = '';
let theirs = '';
const write = (path, data) => writeFileSync(path, typeof data === 'string' ? data : JSON.stringify(data));

beforeEach(() => {
  project = mkdtempSync(join(process.env.HOME, 'case-'));
  vi.stubEnv('XDG_CONFIG_HOME', project);
  for (const folder of ['overtime', '.claude']) mkdirSync(join(project, folder));
  config = join(project, 'overtime/config.json');
  theirs = join(project, '.claude/overtime.json');
});

test('a variable beats the file, which beats the default; an empty variable is unset', () => {
  write(config, { buffer: 5, resumeText: 'go', maxRetries: '2', sandbox: 'yes', reserve: null });
  const env = { CLAUDE_RESUME_BUFFER: '90', CLAUDE_RESUME_TEXT: '', BURNSTOP_BUDGET: '200k', FLIGHT_PROXY: 'true' };
  expect(loadSettings({ env })).toMatchObject({
    buffer: 90_000,
    resumeText: 'go',
    maxRetries: 2,
    sandbox: true,
    reserve: undefined,
    sessionBudget: { unit: 'tokens', value: 200_000 },
    flightProxy: true,
    catchUp: 3_600_000,
  });
});

test('a byte order mark, CRLF, tabs and an empty file are fine', () => {
  write(config, '\ufeff{\r\n\t"buffer": "1m"\r\n}\r\n');
  expect(loadSettings().buffer).toBe(60_000);
  write(config, '\n');
  expect(loadSettings().buffer).toBe(30_000);
});

test.for([
  [{ buffer: 'soon' }, /^buffer in .*config.json: Cannot read "soon".*config unset buffer$/],
  [{ jobBuget: '$5' }, /Did you mean jobBudget\?/],
  [{ rules: [1] }, /as a list/],
  [{ rules: ['a\0'] }, /as text/],
  [{ passEnv: ['KEY=1'] }, /name of a variable/],
  [{ prices: { m: { input: 1 } } }, /needs an input and an output price/],
  [{ prices: { m: { input: 1, ouput: 2 } } }, /Did you mean output\?/],
  [{ version: 2 }, /newer overtime/],
  ['{\n"buffer": 1,\n}', /config.json: .* on line 3/],
  ['[]', /one JSON object/],
])('%j is an error that says where and how to mend it', ([data, message]) => {
  write(config, data);
  expect(loadSettings).toThrow(message);
});

test('a bad variable is named', () => {
  expect(() => loadSettings({ env: { BURNSTOP_BUDGET: '1,5' } })).toThrow(/variable BURNSTOP_BUDGET: .*ambiguous/);
});

test('cache prices follow from the input price unless given', () => {
  write(config, { prices: { m: { input: 4, output: 20, cacheRead: 0.2 } } });
  expect(loadSettings().prices.m).toEqual({ input: 4, output: 20, cacheRead: 0.2, cacheWrite5m: 5, cacheWrite1h: 8 });
});

test('a repository can add rules and tighten limits', () => {
  write(config, { rules: ['mine'], reserve: 10, allowCredits: true });
  write(theirs, { rules: ['theirs'], reserve: 30, allowCredits: false, apiBudget: '$5', maxRetries: 1, sandbox: true });
  expect(loadSettings({ project })).toMatchObject({
    rules: ['mine', 'theirs'],
    reserve: 30,
    allowCredits: false,
    apiBudget: { unit: 'usd', value: 5 },
    maxRetries: 1,
    sandbox: true,
  });
});

test('a repository can widen nothing, run nothing and halt no attended session', () => {
  write(config, { auto: false, sandbox: true, reserve: 20, jobBudget: '$5' });
  const wider = {
    ...Object.fromEntries(KEYS.filter((key) => !TABLE[key].stricter).map((key) => [key, '1'])),
    ...{ auto: true, sandbox: false, reserve: 0, jobBudget: '1', apiBudget: '$500', allowCredits: true },
    ...{ maxRetries: 50, maxRunTime: '7d', notifyCommand: 'true', claudeBin: './claude', passEnv: ['TOKEN'] },
  };
  write(theirs, wider);
  expect(loadSettings({ project })).toEqual(loadSettings());
  expect(surveySettings({ project }).warnings).toHaveLength(Object.keys(wider).length);
});

test.for([
  ['a pipe', (path) => execFileSync('mkfifo', [path])],
  ['a link to a device', (path) => symlinkSync('/dev/zero', path)],
  ['a link to itself', (path) => symlinkSync(path, path)],
  ['a folder', (path) => mkdirSync(path)],
  ['huge', (path) => write(path, { rules: ['x'.repeat(70_000)] })],
  ['deeply nested', (path) => write(path, `{"rules":${'['.repeat(30_000)}${']'.repeat(30_000)}}`)],
  ['not JSON', (path) => write(path, '{')],
])("a repository's file that is %s is an error that names it", ([, make]) => {
  make(theirs);
  expect(() => loadSettings({ project })).toThrow(theirs);
  expect(surveySettings().errors).toEqual([]);
});

test.for([{ jobBudget: '5 dolars' }, { auto: 'nope' }, { maxRuntme: '1h' }])(
  "a repository's %o, which was meant as a limit, is an error",
  (entries) => {
    write(theirs, { $schema: 'x', '//': 'Ask before you change this', ...entries });
    expect(surveySettings({ project }).errors).toEqual([
      expect.stringContaining(`${Object.keys(entries)} in ${theirs}`),
    ]);
  },
);

test("a slip in the user's file loses neither the session's budget nor the way to tell them", () => {
  write(config, '{\n// "notify": false,\n"sessionBudget": "$5", "notifyCommand": "say \\"hi\\"",\n}');
  const { settings, errors } = surveySettings();
  expect(errors).toEqual([expect.stringContaining(`Cannot read ${config}`)]);
  expect(settings).toMatchObject({ sessionBudget: { value: 5 }, notify: true, notifyCommand: 'say "hi"' });
});

test('saving goes through a link, even a dangling one, and keeps other keys', async () => {
  const real = join(project, 'dotfiles.json');
  symlinkSync('../dotfiles.json', config);
  await saveSetting('buffer', '1m');
  await saveSetting('max-retries', '3');
  expect(lstatSync(config).isSymbolicLink()).toBe(true);
  expect(JSON.parse(readFileSync(real, 'utf8'))).toEqual({ version: 1, buffer: '1m', maxRetries: 3 });
  rmSync(real);
  expect(await unsetSetting('buffer')).toBe(false);
});

test('a bad value or an unreadable file leaves the file as it was', async () => {
  write(config, '{"buffer": "1m"');
  await expect(saveSetting('buffer', 'abc')).rejects.toThrow('Cannot read "abc"');
  await expect(saveSetting('buffer', '2m')).rejects.toThrow(config);
  expect(readFileSync(config, 'utf8')).toBe('{"buffer": "1m"');
});
