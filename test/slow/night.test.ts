import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { isRun, limitedUntil, night } from '../support/night.ts';
import { CLI } from '../support/sandbox.ts';
import { terminal } from '../support/terminal.ts';

const NARROW = { cols: 80, rows: 100 };
const GOAL = 'the parser passes all its tests';

test('a night in three projects at 80 columns, from the warning to undo', { timeout: 400_000 }, async (context) => {
  const world = await night(context, { projectName: 'parser' });
  await moveIn(world);
  const { term, resetsAt } = await evening(world);
  const job = await overnight(world, term, resetsAt);
  await morningInClaude(world, term, job);
  await morningInShell(world, job);
});

/** Two more projects, and settings that were there before overtime. */
async function moveIn({ box }) {
  const stateFile = join(box.home, '.claude.json');
  const state = JSON.parse(readFileSync(stateFile, 'utf8'));
  for (const name of ['shop', 'blog']) {
    box.git('clone', '-q', box.project, join(box.home, name));
    state.projects[join(box.home, name)] = { hasTrustDialogAccepted: true };
  }
  box.write(stateFile, JSON.stringify(state));
  box.write('draft.txt', 'Not yet committed\n');
  await box.cli(['uninstall']);
  const own = {
    statusLine: { type: 'command', command: 'echo my own line' },
    hooks: { Stop: [{ hooks: [{ type: 'command', command: `touch ${box.dir}/own-hook` }] }] },
  };
  box.write(join(box.claudeDir, 'settings.json'), JSON.stringify(own));
  expect((await box.cli(['install'])).stdout).toContain('Your status line stays');
}

/** The blog is put off until tomorrow, the shop is left to an automatic job, and the parser is handed over. */
async function evening(world) {
  const { box, api } = world;
  const [term, shop, blog] = await Promise.all(['parser', 'shop', 'blog'].map((name) => open(world, name)));
  await blog.submit('Write the release post');
  await blog.see('Mock reply');
  await blog.submit('/overtime 20h --budget $5');
  await blog.see(/Caps: +12h, \$5,[\s\S]*Not held awake/);
  await blog.close();
  expect(existsSync(join(box.dir, 'own-hook'))).toBe(true);

  const resetsAt = inSeconds(45);
  const warning = { kind: 'warning', resetsAt };
  const untilWarned = bash(`until grep -q warning ${box.dir}/notifications; do sleep 0.1; done`);
  const turn = inTurn(
    { ...delegate('Write the lexer'), ...warning },
    { ...untilWarned, ...warning },
    { kind: 'five_hour', resetsAt },
  );
  api.answer = (request) => (request.subagent ? warning : turn());
  await term.submit(`/goal ${GOAL}`);
  await term.see(/96% of the 5-hour limit is used[\s\S]*You've hit your 5-hour limit/);
  await shop.submit('Fix the checkout total');
  await shop.see("You've hit your 5-hour limit");
  await shop.close();
  await expect.poll(() => world.notifications().match(/^Cancel: overtime-ctl cancel \w+$/gm)).toHaveLength(2);

  await term.submit('/overtime');
  await term.see(/in place of[\s\S]*budget of \$50[\s\S]*will resume the session instead/);
  await term.see(/my own line\s+OT: 100% .* resumes \d\d:\d\d/);
  return { term, resetsAt };
}

/** Two more limits, a prompt in the old terminal, and a crash. */
async function overnight(world, term, resetsAt) {
  const { box, api } = world;
  const commit = (name) =>
    bash(`echo ${name} > ${name}.txt && git add ${name}.txt && git commit -qm "Add the ${name}"`);
  const limit = { kind: 'five_hour' };
  const parser = inTurn(
    ...[delegate('Write the grammar'), commit('grammar'), limit],
    ...[bash('git push origin main'), commit('tree'), limit],
    { hang: true },
    { text: 'All 41 tests pass.\nOVERTIME: done' },
  );
  const shop = inTurn(bash('npm run migrate'), { text: 'I may not migrate.' });
  api.answerSide = () => ({ text: '{"ok":true,"reason":"The tests pass."}' });
  api.answer = limitedUntil(resetsAt, (request) => {
    if (request.subagent || !isRun(request)) return { text: 'Grammar written.' };
    const reply = request.history.includes('checkout total') ? shop() : parser();
    return reply === limit ? { ...limit, resetsAt: inSeconds(3) } : reply;
  });

  await expect.poll(() => api.requests.some(({ reply }) => reply?.hang), { timeout: 180_000 }).toBe(true);
  await term.submit('are you there');
  await term.see('Take it back: /overtime cancel');
  const { id } = (await world.jobs()).find(({ project, state }) => project === box.project && state === 'running');
  const { stdout: step } = await box.run('pgrep', ['-f', `cli.cjs step ${id}`], { reject: true });
  process.kill(Number(step), 'SIGKILL');

  // The prompt was stopped, so the job does not stand by for a user at work.
  const job = await world.ended(id);
  expect(job).toMatchObject({ state: 'done', reason: 'All 41 tests pass.' });
  const events = world.notifications().match(/^(warning|scheduled|resumed|needs-you|finished|failed)(?=:)/gm);
  expect(events.sort().join(' ')).toBe('finished needs-you resumed resumed scheduled scheduled warning');
  expect(world.notifications()).toMatch(
    /needs-you: Blocked: It was denied Bash\(npm run migrate\).*autoPermissions full/,
  );
  expect(world.inhibitor.held()).toEqual([]);
  return job;
}

async function morningInClaude(world, term, { runSessionId }) {
  const fresh = await open(world, 'parser');
  await fresh.see(/a report is waiting[\s\S]*ended as done/);
  await fresh.submit('/overtime report');
  await fresh.see(/in 4 runs.*hit 2 limits[\s\S]*overtime-ctl undo \w{6}/);
  const body = /Timeline[\s\S]*Said.*/.exec(fresh.screen())[0];
  expect(body.match(/(?<=^ {2})\S+/gm)).toEqual(['Commits', 'Files', 'Now', 'Spend', 'Refused', 'Said']);
  await fresh.close();

  await term.submit('/overtime status');
  await term.see(/Last: +\w+ ended as done[\s\S]*In blog: Write the release post/);
  await term.submit('good morning');
  await term.see(`Go on from there: /resume ${runSessionId}`);
  await term.submit(`/resume ${runSessionId}`);
  await term.see('Goal achieved');
}

async function morningInShell({ box }, { id }) {
  const printed = async (args, name = 'parser') =>
    (await box.cli(args, { cwd: join(box.home, name), reject: true })).stdout;
  const list = terminal(box, process.execPath, [CLI, 'list', '--all'], { cols: 70 });
  await list.see(new RegExp(`^ID .*\\n(\\w{6}  .*\\n){3}${id}  done, unchecked .*…$`));

  const logs = await printed(['logs']);
  expect(logs).toMatch(/ < Grammar written\.\n\d/);
  expect(logs).toMatch(/ ! overtime: git push sends/);
  expect(logs).toMatch(/attempt 3\)\n.* Stopped: overtime itself was killed.*\n.*attempt 4\)/);
  expect([logs.match(/Stopped/g), logs.match(/Refused/g)]).toEqual([['Stopped'], ['Refused']]);
  expect(await printed(['logs'], 'shop')).toContain(' ! Denied, with nobody to ask');
  expect(await printed(['report'], 'shop')).toMatch(/^Blocked: [\s\S]*autoPermissions[\s\S]*Refused +npm run migrate/);

  const report = await printed(['report']);
  expect(report).toMatch(/Commits +2,[\s\S]*Add the grammar[\s\S]*Add the tree[\s\S]*Refused +git push/);
  const files = () => ['draft', 'grammar', 'tree'].filter((name) => existsSync(join(box.project, `${name}.txt`)));
  const undone = await printed(/overtime-ctl (undo \w+)$/.exec(report)[1].split(' '));
  expect(files()).toEqual(['draft']);
  await printed(/overtime-ctl (undo \w+ --redo)$/.exec(undone)[1].split(' '));
  expect(files()).toEqual(['draft', 'grammar', 'tree']);
}

function open({ box, claude }, name) {
  const args = ['--permission-mode', 'acceptEdits', ...(name === 'parser' ? ['--allowedTools', 'Bash'] : [])];
  return claude.open(args, { cwd: join(box.home, name), ...NARROW });
}

function delegate(work) {
  return { tool: { name: 'Agent', input: { description: work, prompt: work, run_in_background: false } } };
}
