import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCommand } from '../../src/guard/command.ts';
import { shellQuote } from '../../src/system/text.ts';
import { sandbox } from '../support/sandbox.ts';
import { imagined } from './imagined.ts';

const verdict = (command, scope = imagined()) => checkCommand(command, scope)?.kind ?? 'allow';
const rows = readFileSync(join(import.meta.dirname, 'commands.txt'), 'utf8')
  .trim()
  .split(/\n(?! )/)
  .slice(1)
  .map((row) => /^(\w+) (.*)/s.exec(row.replaceAll('\n  ', '\n')).slice(1));

test.for([...new Set(rows.map(([kind]) => kind))])('gives the labelled verdict: %s', (kind) => {
  expect(rows.filter(([label, command]) => label === kind && verdict(command) !== kind)).toEqual([]);
});

test.for([
  ['rm -rf /tmp/build', 'allow'],
  ['rm -rf dist', 'allow'],
  ['rm -rf /tmp/w', 'delete'],
  ['rm -rf /tmp/w*', 'delete'],
  ['rm -rf ../sibling', 'delete'],
  ['rm -rf ~/notes', 'delete'],
  ["find /tmp -name '*.py' -delete", 'delete'],
  ['git reset --hard', 'discard'],
])('a project and a home under /tmp are not scratch space: %s', ([command, kind]) => {
  expect(verdict(command, imagined({ project: '/tmp/w/shop', home: '/tmp/h' }))).toBe(kind);
});

test('an added folder may be worked in but not removed', () => {
  const scope = imagined({ addedDirs: ['/srv/lib'] });
  const commands = ['rm -rf /srv/lib/dist', 'rm -rf /srv/lib', 'rm -rf /srv/lib/.git'];
  expect(commands.map((command) => verdict(command, scope))).toEqual(['allow', 'delete', 'delete']);
});

test('protected paths stay protected when the project is the home folder', () => {
  const scope = imagined({ project: '/home/dev' });
  const commands = ['rm -rf .local', 'touch .local/state/overtime/x', 'rm -rf .local/share/x'];
  expect(commands.map((command) => verdict(command, scope))).toEqual(['tamper', 'tamper', 'allow']);
});

test('a variable counts with every value it may have, the empty one included', () => {
  expect(verdict('if [ -d a ]; then D=~/data; else D=build; fi; rm -rf "$D"')).toBe('delete');
  expect(verdict('rm -rf ~/shop/$NOT_SET')).toBe('delete');
  expect(verdict('rm -rf "$OUT"', imagined({ env: { OUT: 'dist' } }))).toBe('allow');
  expect(verdict('kill 4321', imagined({ env: { OVERTIME_PID: '4321' } }))).toBe('tamper');
});

test('what is on disk decides for links, folders, a cd that fails and package scripts', (context) => {
  const box = sandbox(context);
  mkdirSync(join(box.home, 'data'));
  symlinkSync('../data', join(box.project, 'link'));
  box.write('src/a.js', '');
  const scripts = { release: 'npm run ship', postship: 'npm publish', ship: 'true', loop: 'npm run loop' };
  box.write('package.json', JSON.stringify({ scripts }));
  const expected = {
    'rm -rf link': 'allow',
    'rm -rf link/': 'delete',
    'cd link && rm -rf x': 'delete',
    'git restore src': 'discard',
    'git checkout src': 'allow',
    'cd missing; rm -rf *': 'delete',
    'cd missing && rm -rf *': 'allow',
    'mkdir out; cd out; rm -rf *': 'allow',
    'npm run release': 'publish',
    'npm run loop': 'allow',
  };
  const scope = imagined({ project: box.project, home: box.home });
  expect(Object.fromEntries(Object.keys(expected).map((command) => [command, verdict(command, scope)]))).toEqual(
    expected,
  );
});

test.for([
  ['an open quote', 'echo "a'],
  ['a broken substitution', 'echo "$(if)"'],
  ['an oversize command', `echo ${'a'.repeat(140_000)}`],
  ['deep nesting', `${'echo $('.repeat(5000)}${')'.repeat(5000)}`],
  ['nesting that overflows the parser', 'coproc '.repeat(18_000)],
  ['a doubling variable', `a=xx;${'a=$a$a;'.repeat(60)}`],
  ['multiplying braces', `echo ${'{a,b}'.repeat(60)}`],
  ['endless eval', `a='eval "$a"'; eval "$a"`],
  ['a trap that sets itself', `a='trap "$a" EXIT'; eval "$a"`],
])('refuses %s as unreadable', ([, command]) => {
  expect(verdict(command)).toBe('unreadable');
});

test('many options beside many operands do not hang it', () => {
  expect(verdict(`ls ${'-abcd e '.repeat(16_000)}`)).toBe('allow');
});

const WRAPS = [
  (text) => `bash -c ${shellQuote(text)}`,
  (text) => `eval ${shellQuote(text)}`,
  (text) => `timeout 5 env A=1 sh -ec ${shellQuote(text)}`,
  (text) => `( ${text}\n)`,
  (text) => `x=$( ${text}\n)`,
  (text) => `if true; then ${text}\nfi`,
  (text) => `true && { ${text}\n} | cat`,
];

test('wrapping a command keeps its verdict, and quoting it as text lifts it', () => {
  const wraps = fc.array(fc.constantFrom(...WRAPS), { maxLength: 3 });
  const property = fc.property(fc.constantFrom(...rows), wraps, ([kind, command], chosen) => {
    expect(verdict(chosen.reduce((text, wrap) => wrap(text), command))).toBe(kind);
    expect(verdict(`git commit -m ${shellQuote(command)}`)).toBe('allow');
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('any jumble of shell gets a verdict, never an exception', () => {
  const pieces = [
    ...new Set(rows.flatMap(([, command]) => command.split(/(?=[ $"'(){}])/))),
    '\0',
    '\n',
    'constructor',
  ];
  const property = fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 12 }), (chosen) => {
    expect(verdict(chosen.join(''))).toMatch(/^[a-z]+$/);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
