import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pluginFiles } from '../../../scripts/plugin-files.ts';
import { realClaude } from '../../support/claude.ts';
import { ROOT, sandbox } from '../../support/sandbox.ts';

test('the committed plugin files are current (npm run plugin)', () => {
  const generated = pluginFiles();
  const commands = readdirSync(join(ROOT, 'plugin/commands')).map((name) => `plugin/commands/${name}`);
  const paths = [...Object.keys(generated), ...commands];
  expect(Object.fromEntries(paths.map((path) => [path, readFileSync(join(ROOT, path), 'utf8')]))).toEqual(generated);
});

test('Claude Code validates the marketplace and the plugin', async (context) => {
  const box = sandbox(context);
  const { file } = await realClaude(context, box);
  for (const folder of [ROOT, join(ROOT, 'plugin')]) {
    const { exitCode, stdout } = await box.run(file, ['plugin', 'validate', '--strict', folder]);
    expect(exitCode, stdout).toBe(0);
  }
});
