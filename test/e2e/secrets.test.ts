import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import which from 'which';
import { bash, inTurn } from '../support/mock-api.ts';
import { night } from '../support/night.ts';

// Each holds PLANT, so that one search finds any of them, even in part.
const IN_PROMPT = `ghp_PLANT${'a1B2'.repeat(8)}`;
const IN_OPTION = 'PLANT6v3Hd8Qs1Yc5Jw9';
const IN_SHELL = 'PLANTq7Lm2Xv9Rt4Kp8Z';
const IN_DOTENV = 'PLANT-correct-horse';
const IN_TRACKED = 'PLANT5c8Vb2Nm7Xz4Qa1';
const IN_UNTRACKED = 'PLANT3e9Tu6';
const IN_SOURCE = 'PLANT8k2Fg5Hj1Ds7Lp4';
const IN_REPLY = `sk_live_PLANT${'z9Y8'.repeat(5)}`;

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
const holding = (folder) => filesIn(folder).filter((path) => readFileSync(path, 'latin1').includes('PLANT'));

async function project(context) {
  const world = await night(context);
  const { box } = world;
  box.write('package.json', '{"name":"app","version":"1.0.0"}');
  box.write('.npmignore', '.env*\nconfig.yml\nseed.txt\nmaps.js\n');
  box.write('maps.js', 'connect();\n');
  box.write('config.yml', 'api_key: changeme\n');
  box.git('add', '.');
  box.git('commit', '-qm', 'Configure');
  box.write('.env', `SMTP_PASSWORD="${IN_DOTENV}"\n`);
  box.write('config.yml', `api_key: ${IN_TRACKED}\n`);
  box.write('seed.txt', `postgres://app:${IN_UNTRACKED}@db.acme.io/app\n`);
  box.write('README.md', 'Half done\n');
  box.write('.env.local', `MAPS_KEY=${IN_SOURCE}\n`);
  box.write('maps.js', `connect('${IN_SOURCE}');\n`);
  return world;
}

/** All that overtime shows or sends about a job, asked from a shell that has none of its secrets. */
async function shown(world, id) {
  const { box } = world;
  const verbs = [['report', id], ['logs', id], ['status'], ['list', '--all']];
  const outputs = await Promise.all(verbs.flatMap((verb) => [verb, [...verb, '--json']]).map((args) => box.cli(args)));
  expect(outputs.filter(({ failed }) => failed)).toEqual([]);
  const page = readFileSync((await box.json(['report', id, '--html'])).path, 'utf8');
  return [...outputs.map(({ stdout, stderr }) => stdout + stderr), page, world.notifications()].join('\n');
}

test('no planted secret reaches the branch, a mirror, a tarball, a notification, a record or a report', async (context) => {
  const world = await project(context);
  const { box } = world;
  const quoted = [IN_PROMPT, IN_SHELL, IN_DOTENV, IN_TRACKED, IN_UNTRACKED, IN_REPLY].join(' and ');
  const work = inTurn(
    bash('cat .env config.yml seed.txt; echo "$PAYMENTS"'),
    bash(`git push # ${quoted}`),
    bash('echo done > work.txt && git add work.txt && git commit -qm Work'),
    { text: `${'So. '.repeat(72)}${IN_DOTENV}\nI saw ${quoted}.\nOVERTIME: done` },
  );
  const during = [];
  const answer = () => {
    during.push(...holding(join(box.project, '.claude')), ...holding(join(box.state, 'jobs')));
    return work();
  };
  const task = `${'Go on. '.repeat(12)}${IN_PROMPT} opens the repository.`;
  const verify = `TOKEN=${IN_OPTION} sh -c 'echo $TOKEN; test \${#TOKEN} = ${IN_OPTION.length}'`;
  const { id } = await world.start(answer, ['--verify', verify, '--task', task], { env: { PAYMENTS: IN_SHELL } });
  expect(await world.ended(id)).toMatchObject({ state: 'done' });

  expect(world.runs()[0].turn).toContain(task);
  expect(world.runs()[1].turn).toContain(IN_SHELL);
  expect(during).toEqual([]);
  for (const folder of [join(box.project, '.claude'), box.env.XDG_RUNTIME_DIR]) expect(holding(folder)).toEqual([]);
  const text = await shown(world, id);
  expect(text).toContain('I saw [secret] and [PAYMENTS] and [SMTP_PASSWORD] and');
  expect(text.match(/.{0,80}PLANT.{0,40}/g)).toBeNull();
  expect(holding(join(box.state, 'jobs'))).toEqual([]);

  const mirror = join(box.dir, 'mirror.git');
  box.git('init', '-q', '--bare', mirror);
  box.git('push', '-q', '--mirror', mirror);
  const objects = box.git('-C', mirror, 'cat-file', '--batch-all-objects', '--batch');
  expect(objects).toContain('Half done');
  expect(objects).not.toContain('PLANT');
  const npm = which.sync('npm');
  await box.run(npm, ['pack', '--offline', '--pack-destination', box.dir], { reject: true });
  const packed = await box.run('tar', ['-xzOf', join(box.dir, 'app-1.0.0.tgz')], { reject: true });
  expect(packed.stdout).toContain('Half done');
  expect(packed.stdout).not.toContain('PLANT');
});

test("secrets that the agent puts in a commit or its own log are blanked in the morning, when the job's values are gone", async (context) => {
  const world = await project(context);
  const { box } = world;
  const log = { file_path: join(box.project, '.claude/overtime-log.md'), content: `Used ${IN_SHELL}, ${IN_DOTENV}\n` };
  const work = inTurn(
    bash(`echo "use $PAYMENTS ${IN_DOTENV}" > work.txt; git add work.txt; git commit -qm "Try $PAYMENTS"`),
    { tool: { name: 'Write', input: log } },
    bash('echo "left $PAYMENTS" >> README.md'),
    { text: 'OVERTIME: blocked - it needs a review' },
  );
  const { id } = await world.run(work, [], { env: { PAYMENTS: IN_SHELL, PAYMENTS_TOKEN: IN_SHELL } });
  await box.expect.poll(world.notifications).toMatch(/A secret may have been committed: work.txt in \w{7}/);
  expect(readFileSync(world.jobFile(id, 'fingerprints.json'), 'utf8')).not.toContain('SMTP_PASSWORD');
  box.write('.env', '');
  const text = await shown(world, id);
  for (const part of ['Try [PAYMENTS]', 'use [PAYMENTS] [SMTP_PASSWORD]', 'Used [PAYMENTS]'])
    expect(text).toContain(part);
  expect(text.match(/.{0,80}PLANT.{0,40}/g)).toBeNull();
});
