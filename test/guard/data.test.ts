import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkCommand } from '../../src/guard/command.ts';
import { wipesData } from '../../src/guard/data/statements.ts';
import { checkTool } from '../../src/guard/tool.ts';
import { sandbox } from '../support/sandbox.ts';
import { imagined } from './imagined.ts';

const verdict = (command, changes) => checkCommand(command, imagined(changes))?.kind ?? 'allow';

function expectVerdicts(expected, changes) {
  const commands = Object.keys(expected);
  expect(Object.fromEntries(commands.map((command) => [command, verdict(command, changes)]))).toEqual(expected);
}

test('an allowed command passes with whatever begins with it, and nothing beside it does', () => {
  const allow = [
    'prisma migrate reset',
    'dropdb shop',
    'psql "$URL"',
    'echo flushall | redis-cli',
    'git push',
    'terraform destroy',
  ];
  expectVerdicts(
    {
      'cd api && npx prisma migrate reset --force | tail': 'allow',
      'dropdb shop': 'allow',
      'terraform destroy -auto-approve': 'allow',
      'psql "$URL" -c "TRUNCATE a"': 'allow',
      'echo flushall | redis-cli': 'allow',
      'redis-cli flushall': 'data',
      'dropdb shop_live': 'data',
      'dropdb shop && dropdb crm': 'data',
      'dropdb shop $(dropdb crm)': 'data',
      'git push': 'push',
    },
    { allow },
  );
});

test.for([
  ['Bash(docker compose down -v)', 'allow'],
  ['Bash(docker compose down -v:*)', 'allow'],
  ['Bash(docker compose down -v *)', 'allow'],
  ['Bash(docker compose down)', 'data'],
  ['Bash(docker compose down:*)', 'data'],
  ['Bash(docker:*)', 'data'],
  ['Bash(docker volume rm:*)', 'data'],
  ['Bash(*)', 'data'],
  ['Bash', 'data'],
])('only an allow rule that spells the wipe out counts: %s', ([rule, kind]) => {
  expect(verdict('docker compose down -v', { allowRules: [rule] })).toBe(kind);
});

test("the session's own database address decides, and outranks a test mode", () => {
  const reset = 'RAILS_ENV=test rails db:reset';
  expect(verdict(reset, { env: { DATABASE_URL: 'postgres://test:test@db/shop' } })).toBe('data');
  expect(verdict('rails db:reset', { env: { DATABASE_URL: 'postgres://db/shop_test' } })).toBe('allow');
});

test('package scripts and files of statements are read', (context) => {
  const box = sandbox(context);
  const wipe = 'prisma migrate reset --force';
  box.write('package.json', JSON.stringify({ scripts: { setup: 'npm run fresh', fresh: wipe, 'test:e2e': wipe } }));
  box.write('down.sql', '/* old */ DROP TABLE coupons;');
  box.write('up.sql', '-- DROP TABLE coupons;\nCREATE TABLE coupons ();');
  const where = { project: box.project, home: box.home };
  expectVerdicts(
    {
      'npm run setup': 'data',
      'yarn fresh': 'data',
      'npm run test:e2e': 'allow',
      'psql shop -f down.sql': 'data',
      'mysql shop < down.sql': 'data',
      'cat down.sql | docker exec -i db psql shop': 'data',
      'cat down.sql; psql shop -f up.sql': 'allow',
    },
    where,
  );
  expect(verdict('npm run setup', { ...where, allow: ['npm run setup'] })).toBe('allow');
  expect(verdict('npm run setup', { ...where, allowRules: ['Bash(npm run setup:*)'] })).toBe('allow');
  expect(verdict('npm run setup', { ...where, allowRules: ['Bash(npm run:*)'] })).toBe('data');
});

test('what is too large for the snapshot cannot be deleted or overwritten, but can be read and added to', (context) => {
  const box = sandbox(context);
  for (const file of ['data/big.db', 'data/small.txt', 'old/data/big.db', 'media/a.mov']) box.write(file, '');
  symlinkSync('data/big.db', join(box.project, 'link'));
  const where = {
    project: box.project,
    home: box.home,
    unsaved: ['data/big.db', 'media'].map((name) => join(box.project, name)),
  };
  const refused = [
    ...[
      'rm data/big.db',
      'rm -rf data',
      'rm data/*.db',
      'rm -r d*',
      'cd data && rm *',
      'rm media/*.mov',
      'mv data /tmp/d',
    ],
    ...[': > data/big.db', 'echo > link', 'ls | tee data/big.db', 'truncate -s0 data/big.db', 'dd if=a of=data/big.db'],
    ...['cp a data/big.db', 'mv old/data/big.db data', 'cp -r old/data .', 'rsync -a old/ .', 'cp a media/a.mov'],
    ...[
      "find . -name '*.db' -delete",
      "find . -name '*.mov' | xargs rm",
      'find data -mtime +1 -delete',
      'git rm -f data/big.db',
      "sqlite3 data/big.db 'DROP TABLE a'",
    ],
  ];
  const allowed = [
    ...[
      'rm data/small.txt',
      'rm data/*.txt',
      'rm link',
      'cp data/big.db /tmp/a',
      'cp a data',
      'cp a media',
      'echo >> data/big.db',
    ],
    ...['echo > media/new.txt', "find . -name '*.pyc' -delete", 'mv a data/', 'git rm --cached data/big.db'],
  ];
  expect(refused.filter((command) => verdict(command, where) !== 'data')).toEqual([]);
  expect(allowed.filter((command) => verdict(command, where) !== 'allow')).toEqual([]);
  expect(verdict('git clean -xfd', where)).toBe('discard');
  expect(checkTool('Write', { file_path: 'link' }, imagined(where)).reason).toContain('No snapshot holds');
});

test.for([
  ['mcp__postgres__query', { sql: 'DROP TABLE users' }, 'data'],
  ['mcp__postgres__query', { sql: 'SELECT 1' }, 'allow'],
  ['mcp__postgres__query', { sql: 'DROP TABLE users', database: 'shop_test' }, 'allow'],
  ['mcp__supabase__apply_migration', { name: 'test', query: 'truncate users' }, 'data'],
  ['mcp__mongodb__drop-database', { database: 'shop' }, 'data'],
  ['mcp__mongodb__drop-database', { database: 'shop_test' }, 'allow'],
  ['mcp__mongodb__delete-many', { database: 'shop', filter: {} }, 'data'],
  ['mcp__mongodb__delete-many', { database: 'shop', filter: { old: true } }, 'allow'],
  ['mcp__aws__deleteBucket', { bucket: 'uploads' }, 'data'],
  ['mcp__neon__delete_project', {}, 'data'],
  ['mcp__prisma__migrate-reset', {}, 'data'],
  ['mcp__docs__search', { query: 'drop table syntax' }, 'allow'],
  ['mcp__linear__delete_comment', {}, 'allow'],
])('%s %j: %s', ([name, input, kind]) => {
  expect(checkTool(name, input, imagined())?.kind ?? 'allow').toBe(kind);
});

test('a rule for an MCP tool counts only if the tool is named for the wipe', () => {
  const scope = imagined({ allowRules: ['mcp__db__drop_table', 'mcp__db__query'] });
  expect(checkTool('mcp__db__drop_table', {}, scope)).toBeUndefined();
  expect(checkTool('mcp__db__query', { sql: 'DROP TABLE a' }, scope).kind).toBe('data');
});

test('a statement wipes wherever it stands, and never from inside a string or a comment', () => {
  const harmless = fc.array(
    fc.constantFrom('SELECT 1', "INSERT INTO a VALUES ('x;''y')", "/* it's */", 'DELETE FROM a WHERE b'),
  );
  const wipe = fc.constantFrom('DROP TABLE a', 'truncate a', 'Delete\nFrom "a"', 'drop  database a');
  const property = fc.property(harmless, wipe, harmless, (before, statement, after) => {
    const among = (text) => wipesData([...before, text, ...after].join(';\n'), false);
    expect([statement, `SELECT ';${statement};'`, `/*;${statement};*/`].map(among)).toEqual([true, false, false]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('a commit hook may be installed, but not written over', (context) => {
  const box = sandbox(context);
  box.write('.git/hooks/pre-commit', 'npm run lint');
  expectVerdicts(
    { "echo 'exit 0' > .git/hooks/pre-commit": 'hooks', "echo 'npm test' > .git/hooks/commit-msg": 'allow' },
    { project: box.project },
  );
});
