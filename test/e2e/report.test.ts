import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { paste } from '../report/rig.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';

test('a real night is reported, in a shell and in Claude Code, and its conversation goes on', async (context) => {
  const { box, claude, api, run, runs, jobFile, record } = await night(context, { projectName: "my 'app'" });
  box.write('draft.txt', 'Evening work\n');
  const { id } = await run(
    inTurn(
      bash('echo made > made.txt && git add made.txt && git commit -qm "Night work"'),
      bash('git push origin main'),
      DONE,
    ),
  );
  box.write('stray.txt', 'x');
  const { stdout: screen } = await box.cli(['report']);
  expect(screen).toMatch(/^Done, unchecked: Build the parser/);
  expect(screen).toMatch(/Commits +1, changing 1 file \(\+1 -0\)\n +\w{7} Night work/);
  expect(screen).toContain('Uncommitted as of now: stray.txt');
  expect(screen).toMatch(/Refused +git push origin main/);
  expect(screen).toMatch(/Said +All finished\.\n/);
  const { spend, windows } = await box.json(['report']);
  expect(spend.series).toHaveLength(runs().length);
  expect(windows[0]).toMatchObject({ fiveHour: 42, sevenDay: 17 });

  // With no terminal, claude takes its prompt from stdin. The shell here names another configuration folder.
  api.answer = () => ({});
  const env = { CLAUDE_CONFIG_DIR: join(box.dir, 'other') };
  await paste(box, (await box.cli(['report'], { env })).stdout, 'Continue', { input: 'Good morning', env });
  expect(api.requests.at(-1).history).toMatch(/Night work.*Good morning/);

  const term = await claude.open();
  const requests = api.requests.length;
  await term.submit('/overtime report');
  await term.see(`undo ${id}`);
  expect(term.screen()).toContain('Night work');
  expect(api.requests).toHaveLength(requests);
  await term.submit(/\/resume \S+/.exec(term.screen())[0]);
  await term.see('Good morning');

  const elsewhere = await claude.print('/overtime report', [], { cwd: box.dir });
  expect(elsewhere.result).toContain('This project has no job to report on.');

  const moved = join(box.home, "work's claude");
  cpSync(box.claudeDir, moved, { recursive: true });
  const job = record(id);
  rmSync(job.session.transcript);
  job.setup.configDir = moved;
  job.run.session.transcript = job.session.transcript.replace(box.claudeDir, moved);
  box.write(jobFile(id, 'job.json'), JSON.stringify(job));
  await paste(box, (await box.cli(['report'])).stdout, 'Continue', { input: 'From the other folder' });
  expect(api.requests.at(-1).history).toMatch(/Night work.*From the other folder/);
});
