import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { formatSetting, KEYS, TABLE } from '../../src/settings/table.ts';
import { ROOT } from '../support/sandbox.ts';

// After a change to the table, `npx vitest run -u test/settings/page` rewrites the page.
test('docs/settings.md lists the settings as they are', async () => {
  const rows = KEYS.map((key) => {
    const { kind, variable, about, stricter, default: initial } = TABLE[key];
    const shown = initial === undefined ? 'unset' : `\`${formatSetting(key, initial)}\``;
    return `| \`${key}\`${stricter ? ' †' : ''} | ${shown} | ${kind.name} | ${variable ? `\`${variable}\` ` : ''}| ${about} |\n`;
  });
  const page = join(ROOT, 'docs/settings.md');
  const current = readFileSync(page, 'utf8').replace(
    /(^\| Key \|.*\n)(\|.*\n)+/m,
    (_table, heading) => `${heading}|---|---|---|---|---|\n${rows.join('')}`,
  );
  expect(current).toContain(rows[0]);
  await expect(current).toMatchFileSnapshot(page);
});
