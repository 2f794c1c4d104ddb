import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { JOB_FILES, SESSION_FILES, SHARED_FILES } from '../../src/state/table.ts';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';
import { ROOT } from '../support/sandbox.ts';

const TABLES = { '': SHARED_FILES, 'jobs/ID/': JOB_FILES, 'sessions/ID/': SESSION_FILES };
const textsIn = (folder, ending) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => readFileSync(join(ROOT, folder, name), 'utf8'))
    .join('\n');

// After a change to the table, `npm test -- test/state -u` rewrites the page.
test('docs/architecture.md lists the stored files as they are', async () => {
  const rows = Object.entries(TABLES).flatMap(([folder, files]) =>
    Object.entries(files).map(([name, row]) => `| \`${folder}${name}\` | ${row.join(' | ')} |\n`),
  );
  const page = join(ROOT, 'docs/architecture.md');
  const current = readFileSync(page, 'utf8').replace(
    /(^\| File \|.*\n.*\n)(\|.*\n)*/m,
    (_, head) => head + rows.join(''),
  );
  expect(current).toContain(rows[0]);
  await expect(current).toMatchFileSnapshot(page);
});

test('each schema that the table names exists', () => {
  const source = textsIn('src', '.ts');
  const schemas = Object.values(TABLES).flatMap((files) => Object.values(files).map(([, format]) => format));
  const named = schemas.filter((format) => /^[A-Z]/.test(format) && format !== 'JSON');
  expect(named.filter((name) => !new RegExp(`(const|type) ${name} =`).test(source))).toEqual([]);
});

test('the shell scripts use no name but those of the table', () => {
  const names = (pattern) => Array.from(textsIn('units', '.sh').matchAll(pattern), ([, name]) => name);
  expect(Object.keys(JOB_FILES)).toEqual(expect.arrayContaining(names(/\$dir\/(\w[\w.-]*)/g)));
  expect(Object.keys(SESSION_FILES)).toEqual(expect.arrayContaining(names(/\$overtime_session\/([\w.-]+)/g)));
});

test('a night stores nothing that the table lacks', async (context) => {
  const world = await night(context);
  const answer = inTurn(
    bash('touch a && git add a && git commit -qm A'),
    { kind: 'five_hour', resetsAt: inSeconds(1) },
    DONE,
  );
  const { id, sessionId } = await world.run(answer, ['--verify', 'true', '--budget', '5usd']);
  for (const [folder, files] of Object.entries(TABLES)) {
    const path = join(world.box.state, folder.replace('ID', folder.startsWith('jobs') ? id : sessionId));
    expect(Object.keys(files)).toEqual(expect.arrayContaining(readdirSync(path)));
  }
});
