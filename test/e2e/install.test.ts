import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realClaude } from '../support/claude.ts';
import { night } from '../support/night.ts';
import { sandbox } from '../support/sandbox.ts';

test("under CLAUDE_CONFIG_DIR ours answer, the user's stay theirs, and Claude Code's edit outlasts uninstall", async (context) => {
  const box = sandbox(context);
  box.claudeDir = box.env.CLAUDE_CONFIG_DIR = join(box.home, `l'été 100% $x`);
  const claude = await realClaude(context, box);
  const mine = {
    budget: ['commands/budget.md', 'My command'],
    'budget-arm': ['skills/budget-arm/SKILL.md', '---\ndescription: x\n---\nMy skill'],
    'budget-reset': ['skills/other/SKILL.md', '---\nname: budget-reset\ndescription: x\n---\nMy named skill'],
  };
  for (const [path, text] of Object.values(mine)) box.write(join(box.claudeDir, path), text);
  expect((await box.cli(['install'])).stdout).toContain('Your own /budget-arm is kept');
  expect(existsSync(join(box.home, '.claude'))).toBe(false);

  expect((await claude.print('/overtime cancel')).result).toContain('no job to cancel');
  expect(claude.api.requests).toEqual([]);
  for (const [name, [, text]] of Object.entries(mine)) {
    expect((await claude.print(`/${name}`)).result).toBe('Mock reply.');
    expect(claude.api.requests.at(-1).turn).toContain(text.split('\n').at(-1));
  }

  box.write('.claude-plugin/marketplace.json', '{"name":"mine","owner":{"name":"x"},"plugins":[]}');
  await box.run(claude.file, ['plugin', 'marketplace', 'add', box.project], { reject: true });
  await box.cli(['uninstall'], { reject: true });
  const settings = JSON.parse(readFileSync(join(box.claudeDir, 'settings.json'), 'utf8'));
  expect(Object.keys(settings)).toEqual(['extraKnownMarketplaces']);
});

test('uninstall cancels live jobs, even when the settings cannot be read', async (context) => {
  const { box, claude, manager, jobs } = await night(context);
  await claude.print('Build the parser');
  const { id } = await box.json(['schedule', '2h']);
  expect((await box.cli(['uninstall', '--dry-run'])).stdout).toContain(`Would cancel job ${id}`);
  expect(await jobs()).toMatchObject([{ state: 'waiting' }]);

  box.write(join(box.claudeDir, 'settings.json'), '{,}');
  const result = await box.cli(['uninstall']);
  expect(result).toMatchObject({ exitCode: 1, stdout: `Cancelled job ${id}.` });
  expect(result.stderr).toMatch(/^Cannot read .*line 1/);
  expect(await jobs()).toMatchObject([{ state: 'cancelled' }]);
  expect(await manager.leftovers()).toEqual([]);
});
