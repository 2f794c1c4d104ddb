import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, sandbox } from '../support/sandbox.ts';

function setUp(context) {
  const box = sandbox(context);
  const loader = join(box.dir, 'hook.cjs');
  cpSync(join(ROOT, 'dist/cli.cjs'), loader);
  const folder = join(box.state, 'bytecode');
  return {
    box,
    folder,
    saved: join(folder, `hook-${process.versions.modules}`),
    run: async () => (await box.run('node', [loader], { reject: true })).stdout,
    publish(digest, chunks) {
      const places = {};
      let body = '';
      for (const [name, code] of Object.entries(chunks)) {
        const start = body.length;
        body += `({"./${name}.js":function(module,require,__dirname,keepBytecode){${code}}})\n`;
        places[`./${name}.js`] = [start, body.length];
      }
      box.write(join(box.dir, 'hook.bundle'), `${JSON.stringify({ digest, places })}\n${body}`);
    },
  };
}

const says = (word) => ({ main: `keepBytecode(); console.log('${word}')` });

test('bytecode is private and reused, until its bundle changes', async (context) => {
  const { publish, run, saved } = setUp(context);
  publish('1', says('old'));
  expect(await run()).toBe('old');
  const { ino, mode } = statSync(saved);
  expect(mode & 0o777).toBe(0o600);
  // Only the saved bytecode can still say the old word.
  publish('1', says('new'));
  expect(await run()).toBe('old');
  expect(statSync(saved).ino).toBe(ino);
  publish('2', says('new'));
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
  const { publish, run, saved } = setUp(context);
  publish('1', says('old'));
  await run();
  damage(saved);
  publish('1', says('new'));
  expect(await run()).toBe('new');
});

test('fifty hooks at once leave one file, and stale ones go', async (context) => {
  const { box, publish, run, saved, folder } = setUp(context);
  publish('1', says('all'));
  utimesSync(box.write(join(folder, 'hook-of-an-old-node'), ''), 0, 0);
  expect(new Set(await Promise.all(Array.from({ length: 50 }, run)))).toEqual(new Set(['all']));
  expect(readdirSync(folder).map((name) => join(folder, name))).toEqual([saved]);
});

test('a hook runs where its bytecode cannot be saved', async (context) => {
  const { box, publish, run, folder } = setUp(context);
  publish('1', says('all'));
  box.write(folder, '');
  expect(await run()).toBe('all');
});

test('a running program still loads its own chunks after the package is replaced', async (context) => {
  const { publish, run } = setUp(context);
  const replace = `require('node:fs').writeFileSync(__dirname + '/hook.bundle', 'another version')`;
  publish('1', { main: `${replace}; console.log(require('./late.js'))`, late: `module.exports = 'late'` });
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
