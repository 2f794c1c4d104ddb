import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { programFiles } from '../../scripts/bundle.mjs';
import { sandbox } from '../support/sandbox.ts';

function setUp(context) {
  const box = sandbox(context);
  const dist = join(box.dir, 'dist');
  const loader = join(dist, 'hook.cjs');
  const folder = join(box.state, 'bytecode');
  return {
    box,
    folder,
    saved: join(folder, `hook-main-${process.versions.modules}`),
    run: async () => (await box.run('node', [loader], { reject: true })).stdout,
    /** Replaces the package, as npm does. */
    async publish(chunks) {
      const scripts = Object.entries(chunks).map(([name, code]) => {
        return { id: `${name}.js`, chunks: [[`${name}.js`, code]], kept: name !== 'rare' };
      });
      rmSync(dist, { recursive: true, force: true });
      for (const [file, text] of Object.entries(await programFiles('hook', scripts))) box.write(join(dist, file), text);
    },
    /** Edits the source under its old digest. Only saved bytecode can then still say the old word. */
    tamper() {
      const bundle = readdirSync(dist).find((file) => file.endsWith('.bundle'));
      change((text) => text.replaceAll('old', 'new'))(join(dist, bundle));
    },
  };
}

const says = (word) => ({ main: `keepBytecode(); console.log('${word}')` });

test('bytecode is private and reused, until its bundle changes', async (context) => {
  const { publish, tamper, run, saved } = setUp(context);
  await publish(says('old'));
  expect(await run()).toBe('old');
  const { ino, mode } = statSync(saved);
  expect(mode & 0o777).toBe(0o600);
  tamper();
  expect(await run()).toBe('old');
  expect(statSync(saved).ino).toBe(ino);
  await publish(says('new'));
  expect(await run()).toBe('new');
});

const change = (edit) => (path) => writeFileSync(path, edit(readFileSync(path, 'latin1')), 'latin1');
test.for([
  ['cut short', change((bytes) => bytes.slice(0, -40))],
  ['cut to an odd length', change((bytes) => bytes.slice(0, -41))],
  ['empty', change(() => '')],
  ['altered', change((bytes) => bytes.replace('old', 'odd'))],
  ['zeroed', change((bytes) => bytes.slice(0, 128).padEnd(bytes.length, '\0'))],
  ['writable by others', (path) => chmodSync(path, 0o666)],
])('bytecode that is %s is not run', async ([, damage], context) => {
  const { publish, tamper, run, saved } = setUp(context);
  await publish(says('old'));
  await run();
  damage(saved);
  tamper();
  expect(await run()).toBe('new');
});

test('fifty hooks at once leave one file, and stale ones go', async (context) => {
  const { box, publish, run, saved, folder } = setUp(context);
  await publish(says('all'));
  utimesSync(box.write(join(folder, 'hook-of-an-old-node'), ''), 0, 0);
  expect(new Set(await Promise.all(Array.from({ length: 50 }, run)))).toEqual(new Set(['all']));
  expect(readdirSync(folder).map((name) => join(folder, name))).toEqual([saved]);
});

test('a script that is loaded later keeps bytecode too, unless it is a rare one', async (context) => {
  const { publish, tamper, run } = setUp(context);
  const word = `module.exports = 'old'`;
  await publish({
    main: `keepBytecode(); console.log(require('./late.js'), require('./rare.js'))`,
    late: word,
    rare: word,
  });
  expect(await run()).toBe('old old');
  tamper();
  expect(await run()).toBe('old new');
});

test('wide characters keep their meaning', async (context) => {
  const { publish, run } = setUp(context);
  await publish({ main: `console.log('−5 · 😀'.replace(/[−]/, '-'))` });
  expect(await run()).toBe('-5 · 😀');
});

test('a hook runs where its bytecode cannot be saved', async (context) => {
  const { box, publish, run, folder } = setUp(context);
  await publish(says('all'));
  box.write(folder, '');
  expect(await run()).toBe('all');
});

test('a running program still loads its own chunks after the package is removed', async (context) => {
  const { publish, run } = setUp(context);
  const replace = `require('node:fs').rmSync(__dirname, { recursive: true })`;
  await publish({ main: `${replace}; console.log(require('./late.js'))`, late: `module.exports = 'late'` });
  expect(await run()).toBe('late');
});

test('commands that must touch nothing save no bytecode, nor does any before there is a state folder', async (context) => {
  const box = sandbox(context);
  await box.cli(['list'], { reject: true });
  expect(existsSync(box.state)).toBe(false);
  mkdirSync(box.state, { recursive: true });
  for (const args of [['--help'], ['list', '--help'], ['check', 'command'], ['install', '--dry-run']]) {
    await box.cli(args, { input: 'ls', reject: true });
  }
  expect(readdirSync(box.state)).toEqual([]);
  await box.cli(['list'], { reject: true });
  expect(readdirSync(box.state)).toContain('bytecode');
});
