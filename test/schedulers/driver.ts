// Bundled as the dist/cli.cjs of a package of its own, so that the real schedulers start a scripted step.

import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeVerdict } from '../../src/jobs/verdict.ts';
import { chooseScheduler, schedulerNamed } from '../../src/schedulers/choose.ts';
import { armedJobs, looksArmed } from '../../src/schedulers/health.ts';
import { readDueAt, readSetup } from '../../src/schedulers/setup.ts';
import { jobDir } from '../../src/state/paths.ts';

const [verb, ...args] = process.argv.slice(2);

async function main() {
  if (verb === 'step') return step(args[0]);
  if (verb === 'wait') return (await import('../../src/schedulers/portable/waiter.ts')).waitForJob(args[0]);
  const [name, ...values] = args.map((arg) => JSON.parse(arg));
  const calls = {
    ...(name !== 'auto' && (await schedulerNamed(name))),
    armedJobs,
    looksArmed: (id) => looksArmed(name, id),
    choose: () => chooseScheduler(name, process.cwd()),
  };
  console.log(JSON.stringify((await calls[verb](...values)) ?? null));
}

/** The nth step of a job performs the nth list of actions in plan.json. */
async function step(id) {
  const file = (name) => join(jobDir(id), name);
  const { timer, plan } = JSON.parse(readFileSync(file('plan.json'), 'utf8'));
  const stale = existsSync(file('permissions.json'));
  const seen = { at: Date.now(), pid: process.pid, env: process.env, node: process.execPath, stale };
  appendFileSync(file('steps.jsonl'), `${JSON.stringify(seen)}\n`);
  const count = readFileSync(file('steps.jsonl'), 'utf8').split('\n').length - 1;
  process.on('SIGTERM', () => setTimeout(() => process.exit(1), 300));

  const actions = {
    done: () => writeVerdict(id, { state: 'done', at: Date.now(), reason: 'Finished.' }),
    exit: (code) => process.exit(Number(code)),
    async rearm(delay) {
      const scheduler = await schedulerNamed(readSetup(id).scheduler);
      await scheduler.rearm({ ...timer, dueAt: Date.now() + Number(delay) });
    },
    async due() {
      while (Date.now() < readDueAt(id)) await sleep(20);
    },
    permit() {
      const rules = join(process.env.HOME, 'overtime-rules.md');
      writeFileSync(rules, 'Rules');
      writeFileSync(file('rules-path'), rules);
      writeFileSync(file('permissions.json'), '{}');
    },
    async linger() {
      while (!existsSync(file('go'))) await sleep(20);
      rmSync(file('go'));
    },
  };
  for (const action of plan[count - 1] ?? []) {
    const [name, value] = action.split(' ');
    await actions[name](value);
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
