import {
  copyFileSync,
  cpSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { hookGroups } from '../../src/install/hook-command.ts';
import { ROOT, sandbox } from '../support/sandbox.ts';

const homeName = `Zoë's 100% "$HOME"`;
const MINE = `echo "it's mine: $(wc -c)"`;

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  symlinkSync(target, path);
}

/** Installs from a copy of the package and of Node, at these paths in the home. No other Node is on PATH. */
async function installedAt(context, root, node, links = {}) {
  const box = sandbox(context, { homeName });
  const at = (path) => join(box.home, path);
  for (const part of ['dist', 'units']) cpSync(join(ROOT, part), at(`${root}/${part}`), { recursive: true });
  mkdirSync(dirname(at(node)), { recursive: true });
  try {
    linkSync(process.execPath, at(node));
  } catch {
    copyFileSync(process.execPath, at(node));
  }
  for (const [path, target] of Object.entries(links)) link(at(target), at(path));
  rmSync(join(box.bin, 'node'));
  for (const tool of ['wc', 'cat'])
    link((await box.run('sh', ['-c', `command -v ${tool}`])).stdout, join(box.bin, tool));
  box.env.PATH = box.bin;
  const file = box.write(
    at('.claude/settings.json'),
    JSON.stringify({ statusLine: { type: 'command', command: MINE } }),
  );
  await box.run(at(node), [at(`${root}/dist/cli.cjs`), 'install'], { reject: true });

  const settings = JSON.parse(readFileSync(file, 'utf8'));
  const input = JSON.stringify({
    ...{ session_id: 's', transcript_path: at('s.jsonl'), cwd: box.project },
    ...{ hook_event_name: 'UserPromptExpansion', command_name: 'overtime', command_args: 'cancel' },
  });
  const run = (command) => box.run('/bin/sh', ['-c', command], { input });
  const answers = async () =>
    (await run(settings.hooks.UserPromptExpansion[0].hooks[0].command)).stdout.includes('no job');
  expect(await answers()).toBe(true);
  return { box, at, settings, run, answers, inputLength: Buffer.byteLength(input) };
}

test('every hook in the table has a bundle', () => {
  for (const [, { hooks }] of hookGroups()) {
    expect(existsSync(join(ROOT, `dist/hook-${/=([\w-]+);/.exec(hooks[0].command)[1]}.cjs`))).toBe(true);
  }
});

test('hooks follow the package to a new Node under nvm', async (context) => {
  const [old, next] = ['.nvm/versions/node/v20.1.0', '.nvm/versions/node/v22.1.0'];
  const { box, at, answers } = await installedAt(context, `${old}/lib/node_modules/overtime-ctl`, `${old}/bin/node`);
  renameSync(at(old), at(next));
  link('../lib/node_modules/overtime-ctl/dist/cli.cjs', at(`${next}/bin/overtime-ctl`));
  box.env.PATH += `:${at(`${next}/bin`)}`;
  expect(await answers()).toBe(true);
});

test("hooks outlast an upgrade of Homebrew's Node", async (context) => {
  const [old, next] = ['brew/Cellar/node@20/20.1.0', 'brew/Cellar/node@20/20.2.0'];
  const links = { 'brew/opt/node@20': old };
  const { at, answers } = await installedAt(context, 'brew/lib/node_modules/overtime-ctl', `${old}/bin/node`, links);
  renameSync(at(old), at(next));
  link(at(next), at('brew/opt/node@20'));
  expect(await answers()).toBe(true);
});

test.for(['pnpm/5/.pnpm', 'pnpm/5/node_modules/.pnpm'])(
  'hooks outlast an upgrade of the package in %s',
  async (store, context) => {
    const [old, next] = ['0.1.0', '0.2.0'].map((version) => `${store}/overtime-ctl@${version}`);
    const [stable, inner] = ['pnpm/5/node_modules/overtime-ctl', 'node_modules/overtime-ctl'];
    const { at, answers } = await installedAt(context, `${old}/${inner}`, 'bin/node', { [stable]: `${old}/${inner}` });
    renameSync(at(old), at(next));
    link(at(`${next}/${inner}`), at(stable));
    expect(await answers()).toBe(true);
  },
);

test("as Node and the package go, no hook blocks or speaks, and the user's status line shows", async (context) => {
  const { box, at, settings, run, inputLength } = await installedAt(context, 'package', 'bin/node');
  const expectHarmless = async (stderr = '') => {
    for (const [{ hooks }] of Object.values(settings.hooks)) {
      expect(await run(hooks[0].command)).toMatchObject({ exitCode: 0, stdout: '', stderr });
    }
    expect((await run(settings.statusLine.command)).stdout).toMatch(new RegExp(`^it's mine: +${inputLength}$`));
  };
  rmSync(at('bin/node'));
  await expectHarmless();
  link(process.execPath, join(box.bin, 'node'));
  rmSync(at('package/dist'), { recursive: true });
  await expectHarmless();
  box.write(at('package/units/hook.sh'), 'case $half in');
  await expectHarmless(expect.stringMatching(/syntax error/i));
  for (const gone of ['package', '.claude/overtime-hook.sh']) {
    rmSync(at(gone), { recursive: true });
    await expectHarmless();
  }
});
