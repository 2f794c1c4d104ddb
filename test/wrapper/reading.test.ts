import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readCommandLine } from '../../src/claude/command-line/command-line.ts';
import { focusOf } from '../../src/claude/sessions/prompt-box.ts';
import { streamOutput } from '../../src/wrapper/print/output.ts';
import { bannerWatch } from '../../src/wrapper/terminal/banner-watch.ts';
import { newNotice } from '../../src/wrapper/terminal/notice.ts';
import { keysIn } from '../../src/wrapper/terminal/own-terminal.ts';
import { newScreen } from '../../src/wrapper/terminal/screen.ts';

const RULE = '─'.repeat(40);
const box = (prompt = '❯ ') => `${RULE}\n${prompt}\n${RULE}\n  ? for shortcuts`;
const SEEDED = { seed: 7, numRuns: 200 };

function viewOf(text, size = { cols: 80, rows: 24 }) {
  const screen = newScreen(size);
  screen.add(Buffer.from(text.replaceAll('\n', '\r\n')));
  return screen.view();
}

describe('the command line', () => {
  test.for([
    ['-p fix --model opus', '-p --model opus'],
    ['--verbose fix -p', '--verbose -p'],
    ['-pc fix', '-p'],
    ['-p fix --allowedTools Read Edit --resume abc --fork-session', '-p --allowedTools Read Edit'],
    ['--session-id=1 --max-turns 3 fix -w tree --print', '--max-turns 3 --print'],
    ['-p --tools=Read fix', '-p --tools=Read'],
    ['-p -- --model', '-p'],
  ])('resumes `%s` with `%s`', ([typed, setting]) => {
    expect(readCommandLine(typed.split(' ')).setting).toEqual(setting.split(' '));
  });

  test('tells a subcommand from a prompt or a value', () => {
    const other = (typed) => readCommandLine(typed.split(' ')).other;
    expect(['mcp serve', '--version', '-p --input-format=stream-json'].map(other)).toEqual([true, true, true]);
    expect(['-p update', '--agent doctor', 'fix'].map(other)).toEqual([false, false, false]);
  });

  test('never sends the prompt again, nor drops a value', () => {
    const text = fc.string().map((words) => `- ${words}`);
    const property = fc.property(text, text, (prompt, value) => {
      const flags = ['--append-system-prompt', value, '-p'];
      expect(readCommandLine([...flags, prompt]).setting).toEqual(flags);
    });
    fc.assert(property, SEEDED);
  });
});

describe('what keys would reach', () => {
  test.for([
    ['empty-prompt', box('❯\u00a0\x1b[7m \x1b[27m')],
    ['empty-prompt', box('❯ \x1b[7mS\x1b[27m\x1b[2mend a message to try again\x1b[22m')],
    ['empty-prompt', `╭${RULE}╮\n│ >    │\n╰${RULE}╯`],
    ['empty-prompt', `● Pick one:\n❯ 1. Upgrade\n${box()}`],
    ['draft', box('❯ half')],
    ['draft', box('❯ \x1b[7mx\x1b[27m')],
    ['draft', box('❯ \n  second line')],
    ['draft', box('! ')],
    ['limit-menu', 'What do you want to do?\n❯ 1. Upgrade your plan\n  2. Stop and wait for limit to reset'],
    ['limit-menu', 'What do you want to do?\n❯ Add funds\n  Wait for limit to reset\nEnter to confirm'],
    ['menu', 'What do you want to do?\n❯ 1. Delete the worktree\n  2. Keep it'],
    ['menu', `${box()}\nDo you want to proceed?\n❯ 1. Yes`],
    ['menu', box('❯ \x1b[2mdescribe a task for a new session\x1b[22m')],
    ['unknown', '~\n~\n-- INSERT --'],
  ])('is %s in %j', async ([on, text]) => {
    expect(focusOf((await viewOf(text)).rows).on).toBe(on);
  });

  test("is the limit menu in Claude Code's recorded output, even after a flood", async () => {
    const raw = readFileSync(new URL('../fixtures/limits/pty-weekly-menu.raw', import.meta.url));
    const screen = newScreen({ cols: 140, rows: 45 });
    for (let chunk = 0; chunk < 500; chunk++) screen.add(Buffer.from('flood\r\n'.repeat(600)));
    screen.add(raw.subarray(0, raw.indexOf('\x1b[45;1H', raw.indexOf('Upgrade'))));
    expect(focusOf((await screen.view()).rows).on).toBe('limit-menu');
  });

  test("leaves the terminal's own reports out of what the user typed", () => {
    const report = fc.constantFrom('\x1b[I', '\x1b[<35;4;9M', '\x1b[?62;4c', '\x1b[7;1R', '\x1b]11;rgb:0/0/0\x07');
    const key = fc.constantFrom('a', '\r', '\x1b[A', '\x1b[122;5u', '\x1b[200~');
    const property = fc.property(fc.array(fc.tuple(report, key)), (pairs) => {
      expect(keysIn(Buffer.from(pairs.flat().join('')))).toBe(pairs.map(([, typed]) => typed).join(''));
    });
    fc.assert(property, SEEDED);
  });
});

describe('a limit on the screen alone', () => {
  const NOON = Date.parse('2027-01-02T12:00Z');
  const HOUR = 3_600_000;
  const BANNER = "  ⎿  You've hit your limit · resets 3pm (UTC)";
  const screenWatch = () => {
    const watch = bannerWatch();
    return async (lines, sentAt, now) => watch((await viewOf([...lines, box()].join('\n'))).rows, sentAt, now);
  };

  test('stays one limit when it is redrawn or vanishes, and is answered by a prompt', async () => {
    const see = screenWatch();
    const standing = { limit: { kind: 'session', resetsAt: NOON + 3 * HOUR, at: NOON }, answered: false };
    expect(await see(['> build', BANNER], 1, NOON)).toEqual(standing);
    expect(await see(['', '> build', BANNER], 1, NOON + 14 * HOUR)).toEqual(standing);
    expect(await see(['> build'], 1, NOON + 14 * HOUR)).toEqual(standing);
    const resumed = await see(['> build', BANNER, '> go on', '● Done.'], NOON + 14 * HOUR, NOON + 15 * HOUR);
    expect(resumed).toEqual({ ...standing, answered: true });
  });

  test('is new when a prompt meets the same words again', async () => {
    const see = screenWatch();
    await see(['> build', BANNER], 1, NOON);
    const again = await see(['> build', BANNER, '> go on', BANNER], NOON + 1, NOON + 2);
    expect(again).toMatchObject({ limit: { at: NOON + 2 }, answered: false });
  });

  test('is not one that replayed history shows', async () => {
    expect(await screenWatch()(['> build', BANNER, '> go on', '● Done.'], 0, NOON)).toBeUndefined();
    expect(await screenWatch()(['> build', BANNER], 0, NOON + 4 * HOUR)).toBeUndefined();
  });
});

test('the notice takes a blank row, and leaves the screen and cursor as they were', async () => {
  const drawn = `● Reply\n\n${box()}\x1b[2A\x1b[3G`;
  let codes = '';
  const notice = newNotice((more) => {
    codes += more;
  });
  notice.show('漢'.repeat(200), await viewOf(drawn));
  const texts = async (text) => (await viewOf(text)).rows.map((row) => row.text);
  expect(await texts(drawn + codes)).toEqual((await texts(drawn)).with(1, expect.stringContaining('overtime: 漢')));
  notice.hide();
  expect(await texts(`${drawn}${codes}typed`)).toEqual(await texts(`${drawn}typed`));
});

test('a stream comes through whole however it is cut, with a limit held back', () => {
  const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
  const refusal = { type: 'rate_limit_event', rate_limit_info: { status: 'rejected', resetsAt: 1 } };
  const passed = lines({ type: 'system', subtype: 'init' }, refusal, { type: 'assistant', note: 'é' });
  const held = lines(refusal, { type: 'result', is_error: true, api_error_status: 429 });
  const bytes = Buffer.from(passed + held);
  const property = fc.property(fc.array(fc.nat(bytes.length)), (cuts) => {
    const output = streamOutput(false);
    const ends = [...cuts.sort((a, b) => a - b), bytes.length];
    const out = ends.map((end, index) => output.take(bytes.subarray(ends[index - 1] ?? 0, end)));
    expect([`${Buffer.concat(out)}`, `${output.rest()}`]).toEqual([passed, held]);
  });
  fc.assert(property, SEEDED);
});
