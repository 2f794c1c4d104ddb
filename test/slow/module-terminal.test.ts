import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { bash, inSeconds, inTurn } from '../support/mock-api.ts';
import { MODES, moduleNight, plantHangingModule } from '../support/module.ts';
import { DONE, isRun } from '../support/night.ts';

vi.setConfig({ testTimeout: 150_000 });

const PARKED = /Job \w+ has this conversation/;
const BACK = "The run's work is above";
const NIGHT = { ...bash('echo night-turn'), text: 'Working at night.' };

/** A terminal that has had one turn. */
async function evening(context, mode = 'on', args, prepare) {
  const world = await moduleNight(context, mode);
  prepare?.(world.box);
  const term = await world.claude.open(args);
  world.api.answer = () => ({ text: 'The day turn.' });
  await term.submit('Build the parser');
  await term.see('The day turn');
  return {
    ...world,
    term,
    async schedule() {
      await term.submit('/overtime 5h');
      await term.see('/overtime cancel');
      return (await world.armed()).id;
    },
    /** Starts the job now. The run gets `replies` in turn, and the terminal a greeting. */
    async begin(id, ...replies) {
      const night = inTurn(...replies);
      world.api.answer = (request) => {
        const reply = isRun(request) ? night() : { text: 'Good morning to you.' };
        return typeof reply === 'function' ? reply() : reply;
      };
      await world.box.cli(['start', id], { reject: true });
    },
    /** The next prompt must reach the model with all the turns. Returns its request. */
    async morning(send = () => term.submit('good morning'), shown = term) {
      await send();
      await shown.see('Good morning to you');
      const request = world.api.requests.at(-1);
      expect(isRun(request)).toBe(false);
      expect(request.history).toMatch(/Build the parser.*The day turn.*night-turn.*good morning/s);
      return request;
    },
  };
}

/** A reply that the mock holds back until `release`. */
function heldBack(reply) {
  let release;
  const promise = new Promise((resolve) => {
    release = () => resolve(reply);
  });
  return { reply: () => promise, release };
}

const sessionIn = ({ headers }) => headers['x-claude-code-session-id'];

describe.concurrent.for(MODES)('with the module %s', (mode) => {
  const on = mode === 'on';

  test('/overtime, a limit, a night with a second limit, and the morning has every turn', async (context) => {
    const world = await evening(context, mode);
    const { term, api } = world;
    const id = await world.schedule();
    expect(term.screen().includes('stopped by hook')).toBe(!on);
    const resetsAt = inSeconds(6);
    const night = inTurn(NIGHT, { kind: 'five_hour' }, DONE);
    api.answer = (request) => {
      if (isRun(request)) return { ...night(), resetsAt: inSeconds(3) };
      return request.turn.includes('good morning') ? { text: 'Good morning to you.' } : { kind: 'five_hour', resetsAt };
    };
    await term.submit('Now the lexer');
    await term.see(/hit your .*limit/);
    await world.box.cli(['start', id], { reject: true });
    expect((await world.ended(id, 100_000)).state).toBe('done');
    expect(world.record(id).run.attempts).toBe(2);
    const signs = readdirSync(join(world.box.state, 'sessions'), { recursive: true }).join();
    // Only the terminal's, never a run's.
    expect(signs.match(/module-alive/g) ?? []).toHaveLength(on ? 1 : 0);
    if (on) await term.see(BACK);
    else {
      await term.submit('anybody there');
      await term.see('Your prompt was not sent');
      await term.submit(/\/resume \S+/.exec(term.screen())[0]);
      await term.see('All finished');
    }
    const request = await world.morning();
    expect(request.history).toContain('All finished');
    expect(sessionIn(request) === sessionIn(api.requests[0])).toBe(on);
  });
});

describe.concurrent('the module', () => {
  test("answers within a turn, tells the model nothing, and leaves Claude Code's own wait armed", async (context) => {
    const world = await evening(context);
    const { term, api, box } = world;
    const limit = heldBack({ kind: 'five_hour', resetsAt: inSeconds(3600) });
    api.answer = inTurn(limit.reply());
    await term.submit('Now the lexer');
    await context.expect.poll(() => api.requests.length).toBe(2);
    await term.submit('/budget 7usd');
    await term.see('Budget armed: $7');
    limit.release();
    await term.see(/Continuing automatically/);
    await world.armed();
    await term.submit('/overtime status');
    await term.see(/⎿\s+overtime:[\s\S]*resumes at/);
    expect(term.screen()).not.toMatch(/cancel(s|led)|stopped by hook/);
    expect(term.screen().split('/overtime status').at(-1)).toMatch(/Continuing automatically/);
    expect((await box.cli(['doctor'])).stdout).toContain('The module is in force in 1 of 1 open session');
    api.answer = () => ({ text: 'Still here.' });
    await term.submit('Try again');
    await term.see('Still here');
    expect(api.requests.at(-1).history).not.toMatch(/Budget armed|overtime: /);
  });

  test('schedules in the permission mode of that moment', async (context) => {
    const world = await evening(context);
    world.term.press('\x1b[Z');
    await world.term.see('plan mode on');
    expect(world.record(await world.schedule()).setup.permissionMode).toBe('plan');
  });

  test('shows progress, and keeps a half-typed prompt and one sent meanwhile', async (context) => {
    const world = await evening(context);
    const { term } = world;
    const id = await world.schedule();
    term.press('good mor');
    const end = heldBack(DONE);
    await world.begin(id, NIGHT, end.reply);
    await term.see(/has this conversation.*echo night-turn/);
    await term.see(/❯.good mor/);
    await term.submit('ning');
    expect(existsSync(join(world.box.state, 'sessions', world.record(id).session.id, 'cleared.json'))).toBe(false);
    await term.see(/back in the box[\s\S]*❯.good morning/);
    end.release();
    await term.see(BACK);
    await term.see('The agent says it is done');
    const { turn } = await world.morning(() => term.press('\r'));
    expect(turn.match(/good morning/g)).toHaveLength(1);
  });

  test('keeps a goal that is set meanwhile for the conversation', async (context) => {
    const world = await evening(context);
    const { term, api } = world;
    api.answerSide = () => ({ text: '{"ok":true,"reason":"Met"}' });
    const end = heldBack(DONE);
    await world.begin(await world.schedule(), NIGHT, end.reply);
    await term.see(/has this conversation.*echo night-turn/);
    await term.submit('/goal a good morning');
    await term.see(/back in the box[\s\S]*❯.\/goal a good morning/);
    expect(term.screen()).not.toContain('/goal active');
    end.release();
    await term.see(BACK);
    await world.morning(() => term.press('\r'));
    await term.see('This goal has a budget');
  });

  test('leaves a permission prompt, and parks', async (context) => {
    const world = await evening(context, 'on', ['--permission-mode', 'default']);
    const { term, api } = world;
    const id = await world.schedule();
    api.answer = () => bash('touch asked.txt');
    await term.submit('Now the lexer');
    await term.see('Do you want to proceed');
    await world.begin(id, NIGHT, DONE);
    await term.see(BACK, 60_000);
    expect(sessionIn(await world.morning())).toBe(sessionIn(api.requests[0]));
  });

  test('loads the copy once the weekly menu, which refuses parking, is closed', async (context) => {
    const world = await evening(context);
    const { term, api } = world;
    const id = await world.schedule();
    api.answer = () => ({ kind: 'seven_day', resetsAt: inSeconds(5) });
    await term.submit('Now the lexer');
    await term.see(/limit/);
    await term.submit('/rate-limit-options');
    await term.see('What do you want to do');
    await world.begin(id, NIGHT, DONE);
    expect((await world.ended(id)).state).toBe('done');
    expect(sessionIn(world.runs()[0])).not.toBe(sessionIn(api.requests[0]));
    term.press('\x1b');
    await term.see(BACK);
    await world.morning();
  });

  test('has the work so far after /overtime cancel', async (context) => {
    const world = await evening(context);
    await world.begin(await world.schedule(), NIGHT, { hang: true });
    await context.expect.poll(() => world.runs().length).toBe(2);
    await world.term.submit('/overtime cancel');
    await world.term.see(/work is above. You cancelled it/);
    await world.morning();
  });

  test('stays parked through a crash of the step, and a restart of its own', async (context) => {
    const world = await evening(context);
    const { term, box } = world;
    const id = await world.schedule();
    await world.begin(id, NIGHT, { hang: true }, DONE);
    await context.expect.poll(() => world.runs().length).toBe(2);
    await term.see(PARKED);
    // Claude Code reloads a module whose source has changed.
    const source = join(box.claudeDir, 'skills/overtime-ctl/hooks/module.js');
    box.write(source, readFileSync(source, 'utf8').replace('return next(start);\n  });', '$.ui.log("Restarted");$&'));
    await term.see('Restarted');
    await world.manager.systemctl('kill', '--signal=SIGKILL', `overtime-${id}.service`);
    expect((await world.ended(id, 100_000)).state).toBe('done');
    await term.see(BACK);
    await world.morning();
  });

  test("gets the conversation back after another module's hang", async (context) => {
    const world = await evening(context, 'on', undefined, (box) => box.write(plantHangingModule(box), ''));
    const { term, box } = world;
    const id = await world.schedule();
    const end = heldBack(DONE);
    await world.begin(id, NIGHT, end.reply);
    await term.see(/has this conversation.*echo night-turn/);
    await term.submit('/status');
    await context.expect.poll(() => existsSync(join(box.dir, 'hung'))).toBe(true);
    end.release();
    await term.see('esc to close', 90_000);
    term.press('\x1b');
    await term.see(BACK, 60_000);
    await world.morning();
  });

  test('loses no turn when the parked terminal is closed', async (context) => {
    const world = await evening(context);
    const id = await world.schedule();
    const end = heldBack(DONE);
    await world.begin(id, NIGHT, end.reply);
    await world.term.see(/has this conversation.*echo night-turn/);
    await world.term.close();
    end.release();
    expect((await world.ended(id)).state).toBe('done');
    const term = await world.claude.open(['--continue']);
    await term.see('All finished');
    await world.morning(() => term.submit('good morning'), term);
  });

  test('leaves a parked terminal to the hooks when it is unloaded', async (context) => {
    const world = await evening(context);
    const { term, box } = world;
    const id = await world.schedule();
    const end = heldBack(DONE);
    await world.begin(id, NIGHT, end.reply);
    await term.see(/has this conversation.*echo night-turn/);
    box.write(
      join(box.claudeDir, 'skills/overtime-ctl/hooks/module.js'),
      'export function register(on) { on("session.start", ($, e, next) => { $.ui.log("Unloaded"); return next(e); }); }',
    );
    await term.see('Unloaded');
    end.release();
    await world.ended(id);
    await term.submit('anybody there');
    await term.see('Your prompt was not sent');
    await term.submit(/\/resume \S+/.exec(term.screen())[0]);
    await term.see('All finished');
    await world.morning();
  });
});
