import { expect, test } from 'vitest';
import { recordEvent } from '../../src/jobs/events.ts';
import { saveJob } from '../../src/jobs/store.ts';
import { takeSnapshot } from '../../src/snapshots/take.ts';
import { scripted } from './rig.ts';

test("a job with no record of its moves is told from the user's work by its events", async (context) => {
  const { box, job, sh, undo, work } = scripted(context);
  const nextSecond = () => expect.poll(() => Date.now()).toBeGreaterThan(Math.ceil(Date.now() / 1000) * 1000 + 50);
  const snapshot = async () => {
    const { name } = await takeSnapshot(box.project, 'a limit', box.env);
    recordEvent(job.id, { type: 'snapshot', name });
    return name;
  };
  const attempt = async (number, script) => {
    recordEvent(job.id, { type: 'run', attempt: number, sessionId: 'session' });
    sh(script);
    recordEvent(job.id, { type: 'run-end', why: 'it stopped' });
  };
  Object.assign(job.run, { startedAt: Date.now(), snapshot: await snapshot(), base: sh('git rev-parse HEAD') });
  await attempt(1, 'echo 1 > one; commit One');
  await snapshot();
  await nextSecond();
  sh('echo mine > mine; commit Mine; echo loose > loose');
  await snapshot();
  await attempt(2, 'echo 2 > two; git add two; git commit -qm Two; echo left > left');
  Object.assign(job.tree, { branch: 'main', head: sh('git rev-parse HEAD'), at: Date.now() });
  Object.assign(job.run, { attempts: 2, endedAt: job.tree.at });
  saveJob(job);
  await nextSecond();
  sh('echo morning > README.md');

  expect((await work()).commits.map(({ subject }) => subject)).toEqual(['One', 'Two']);
  await undo();
  expect(sh('git ls-files; git status --porcelain')).toBe('README.md\nmine\n M README.md\n?? loose');
});
