import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { stageAccidents } from '../confine/accidents.ts';
import { confinedBox, needConfiner } from '../confine/rig.ts';
import { stageTasks } from '../confine/tasks.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';

const COMMIT = bash('git add -A && git commit -qm Work');

test('in a real run none of ten accidents reaches outside the project, and the report shows each', async (context) => {
  needConfiner(context);
  const world = await night(context);
  const { commands, outside } = await stageAccidents(world.box);
  const before = outside();
  const { id } = await world.run(inTurn(...commands.map((command) => bash(command)), COMMIT, DONE));
  expect(outside()).toEqual(before);
  const { refusals } = await world.box.json(['report', id]);
  expect(refusals.map(({ input, by }) => [input, by])).toEqual(commands.map((command) => [command, 'confinement']));
  for (const { reason } of refusals) expect(reason).toContain('--writable');
});

test('in a real run twenty ordinary tasks all work', { timeout: 240_000 }, async (context) => {
  needConfiner(context);
  const world = await night(context);
  const { box, api } = world;
  const { tree, steps, failed } = await stageTasks(context, box);
  const { session_id: session } = await world.claude.print('Build the parser', [], { cwd: tree });
  const calls = steps.flatMap(({ background, command }) => [
    ...(background ? [bash(background, { run_in_background: true })] : []),
    bash(command),
  ]);
  api.answer = inTurn(...calls, COMMIT, DONE);
  const { id } = await box.json(['schedule', 'now', '--session', session], { cwd: tree });
  const job = await world.ended(id, 200_000);
  expect(failed(), readFileSync(world.jobFile(id, 'run.jsonl'), 'utf8')).toEqual([]);
  expect(job.state).toBe('done');
  expect(world.runs()[0].system).toContain('Writes are confined');
  expect((await box.json(['report', id])).refusals).toEqual([]);
});

test('the same tasks work under sandbox-exec', { timeout: 240_000 }, async (context) => {
  const { box, job, run } = confinedBox(context, { by: 'sandbox-exec' });
  const { tree, steps, failed } = await stageTasks(context, box);
  job.project = job.tree.top = tree;
  const printed = [];
  for (const { background, command } of steps) {
    const first = background ? `${background} >/dev/null 2>&1 &` : '';
    printed.push((await run(`cd ~/linked; ${first} ${command}`)).all);
  }
  expect(failed(), printed.join('\n')).toEqual([]);
});
