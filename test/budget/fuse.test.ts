import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { budgetStatus, copyBudget, haltReason } from '../../src/budget/budget.ts';
import { budgetCommand } from '../../src/budget/commands.ts';
import { fuseAfterTools } from '../../src/budget/fuse.ts';
import { fuseAtPrompt } from '../../src/budget/prompt-fuse.ts';
import { configFile } from '../../src/settings/file.ts';
import { sessionFile } from '../../src/state/paths.ts';
import { writeAtomic } from '../../src/system/files.ts';
import { freshHome, spendingSession } from '../support/spending.ts';

let home: string;
let session: ReturnType<typeof spendingSession>;
beforeEach((context) => {
  home = freshHome(context);
  session = spendingSession(home);
});

const type = (line) => budgetCommand(line.split(' ')[0].slice(1), line.split(' ').slice(1).join(' '), session);
const prompt = (text) => fuseAtPrompt(session.payload({ prompt: text }));
const step = (more, options) => fuseAfterTools(session.payload(more), options);
const dollars = (value) => ({ unit: 'usd', value });

describe('a budget', () => {
  test('counts from now, warns once at 80% and halts every agent at the cap', async () => {
    session.spend(500);
    expect(await type('/budget $10')).toBe('Budget armed: $10 from now. /budget-disarm removes it.');
    session.spend(7.99);
    expect(step()).toBeUndefined();
    session.spend(0.01, 'agent-a.jsonl');
    expect(step({ agent_id: 'a' })).toBeUndefined();
    expect(step().warning).toContain('$8 of $10 spent (80%)');
    expect(step()).toBeUndefined();
    session.spend(2);
    const { halt } = step({ agent_id: 'a' });
    expect(halt).toEqual({ cap: 'budget', message: expect.stringMatching(/\$10 spent of a \$10.*\n.*\/budget-reset/) });
    expect(step()).toEqual({ halt });
    expect(haltReason(session.id)).toBe(halt.message);
    for (const text of ['go on', '<task-notification>', '/goal more'])
      expect(prompt(text).stopReason).toBe(halt.message);
    expect(prompt('/goal clear')).toBeUndefined();
    expect(await type('/budget')).toContain('$10 of $10 spent (100%), halted');
  });

  test.for([
    ['/budget-reset', { cap: { unit: 'tokens', value: 1000 }, percent: 0 }],
    ['/budget-arm $3', { cap: dollars(3), percent: 0 }],
    ['/budget-disarm', undefined],
  ])('%s lifts a halt', async ([line, expected]) => {
    await type('/budget-arm 1k');
    session.reply({ cache_read_input_tokens: 1000 });
    expect(prompt('hello').continue).toBe(false);
    expect(await type(line)).toContain('The halt is lifted');
    expect(prompt('hello')).toBeUndefined();
    expect(budgetStatus(session)).toEqual(expected && expect.objectContaining(expected));
  });

  test.for(['arm abc', 'arm -5', 'arm 0', 'arm 1,5', 'arm', 'reset $9', 'default abc'])(
    'is left as it was by /budget-%s',
    async (rest) => {
      await type('/budget-arm $5');
      session.spend(1);
      await expect(type(`/budget-${rest}`)).rejects.toThrow(/amount|takes nothing/);
      expect(budgetStatus(session)).toMatchObject({ cap: dollars(5), spent: dollars(1) });
    },
  );

  test('is not touched by a misspelt action', async () => {
    await expect(type('/budget rest')).rejects.toThrow('Did you mean reset?');
  });

  test('of a few tokens comes with a hint about dollars', async () => {
    expect(await type('/budget-arm 5')).toContain('5 tokens from now. For dollars, write 5usd.');
  });

  test('is armed by /goal unless one is set, and not by looking at or clearing a goal', async () => {
    for (const text of ['/goal', '/goal clear', '/goals x', 'a /goal b']) prompt(text);
    expect(budgetStatus(session)).toBeUndefined();
    session.spend(70);
    expect(prompt('/goal clear the backlog').systemMessage).toContain('$50');
    expect(await type('/budget-default $7')).toContain('now arms $7');
    prompt('/goal another');
    expect(budgetStatus(session)).toMatchObject({ cap: dollars(50), percent: 0 });
    await type('/budget-disarm');
    prompt('/goal a third');
    expect(budgetStatus(session).cap).toEqual(dollars(7));
  });

  test('from BURNSTOP_BUDGET covers the whole session, follows the variable, and yields to commands', async () => {
    session.spend(6);
    vi.stubEnv('BURNSTOP_BUDGET', '$5');
    expect(step().halt.cap).toBe('budget');
    vi.stubEnv('BURNSTOP_BUDGET', '$60');
    expect(prompt('hello')).toBeUndefined();
    expect(budgetStatus(session).percent).toBe(10);
    await type('/budget-arm $100');
    step();
    expect(budgetStatus(session).cap).toEqual(dollars(100));
    await type('/budget-disarm');
    step();
    expect(budgetStatus(session)).toBeUndefined();
  });

  test('still halts when another setting is faulty, and a faulty BURNSTOP_BUDGET refuses the prompt', async () => {
    vi.stubEnv('BURNSTOP_BUDGET', 'lots');
    expect(prompt('hello').stopReason).toContain('BURNSTOP_BUDGET');
    await type('/budget-arm $1');
    session.spend(1);
    expect(step().halt.cap).toBe('budget');
  });

  test.for([
    ['{"sessionBudgets": "$5"}', 'Did you mean sessionBudget?'],
    ['{"sesionBudget": "$5"}', 'Did you mean sessionBudget?'],
    ['{"sessionBudget": "$5,00"}', 'ambiguous'],
  ])('that %s fails to set refuses the prompt', ([text, cause]) => {
    writeAtomic(configFile(), text);
    expect(prompt('hello').stopReason).toContain(cause);
  });

  test('in a file with a slip elsewhere holds, and the slip is reported', () => {
    writeAtomic(configFile(), '{"sessionBudget": "$5",}');
    expect(prompt('hello').systemMessage).toContain('Cannot read');
  });

  test('goes with a copy of the session', async () => {
    session.spend(3);
    await type('/budget-arm $10');
    session.spend(4);
    const copy = spendingSession(home);
    cpSync(session.transcript, copy.transcript);
    copyBudget(session.id, copy.id);
    expect(budgetStatus(copy)).toMatchObject({ cap: dollars(10), spent: dollars(4) });
  });

  test('that cannot be read is an error that names the way out', async () => {
    await type('/budget-arm $10');
    writeFileSync(sessionFile(session.id, 'budget.json'), '{');
    expect(step).toThrow('/budget-disarm');
    expect(await type('/budget-disarm')).toContain('Budget disarmed');
  });
});

describe('the loop fuse', () => {
  const call = (command, tool_response = 'same', agent_id = undefined) => {
    const tool_input = { command, description: `Try ${Math.random()}` };
    return step(
      { agent_id, tool_calls: [{ tool_name: 'Bash', tool_input, tool_response }] },
      { silenceTimeout: 60_000 },
    );
  };
  const tripsAt = (steps, make) =>
    Array.from({ length: steps }, (_, index) => make(index)).findIndex((verdict) => verdict?.halt) + 1;

  test.for([1, 2, 3, 4])('trips on the fifth round of a cycle of %d', (length) => {
    call('something else');
    expect(tripsAt(30, (index) => call(`make ${index % length}`))).toBe(5 * length);
    expect(call('anything').halt).toEqual({ cap: 'loop', message: expect.stringContaining('make') });
  });

  test.for([1, 3])('warns the agent once, a round before it halts a cycle of %d', (length) => {
    const verdicts = Array.from({ length: 5 * length }, (_, index) => call(`make ${index % length}`));
    expect(verdicts.flatMap((verdict, index) => (verdict?.advice ? [index + 1] : []))).toEqual([4 * length]);
  });

  test('spares an agent that heeds the warning', () => {
    expect(tripsAt(12, (index) => call(index === 4 ? 'cat log' : index < 9 ? 'make' : `edit ${index}`))).toBe(0);
  });

  describe('with time passing', () => {
    beforeEach(() => {
      vi.useFakeTimers({ toFake: ['Date'] });
      return () => vi.useRealTimers();
    });
    const after = (seconds, command) => {
      vi.advanceTimersByTime(seconds * 1000);
      return call(command);
    };

    test('lets polling go on until silenceTimeout, then warns, then halts', () => {
      const verdicts = Array.from({ length: 8 }, () => after(10, 'sleep 3; gh run view'));
      expect(verdicts.slice(0, 6).filter(Boolean)).toEqual([]);
      expect(verdicts[6].advice).toContain('the same call with the same result for 1m');
      expect(verdicts[7].halt.cap).toBe('loop');
    });

    test('sees the wait in a cycle whose sleep is a call of its own', () => {
      expect(tripsAt(20, (index) => after(2, index % 2 ? 'gh run view' : 'sleep 2'))).toBe(0);
    });

    test('does not take a slow model for polling', () => {
      expect(tripsAt(9, () => after(10, 'ls'))).toBe(5);
    });
  });

  test('lets polling go on while its output changes', () => {
    expect(tripsAt(40, (index) => call('curl ci', `${'log '.repeat(500)}${index}%`))).toBe(0);
  });

  test('judges an output that was saved to a file by all of it', () => {
    const saved = (index, output) => {
      const path = join(home, `tool-results/${index}.txt`);
      writeAtomic(path, output);
      return `<persisted-output>\nOutput too large (164.9KB). Full output saved to: ${path}\n\nPreview (first 2KB):\n1`;
    };
    expect(tripsAt(9, (index) => call('cat log', saved(index, `1 ${index}`)))).toBe(0);
    expect(tripsAt(9, (index) => call('cat log', saved(index, '1 done')))).toBe(5);
  });

  test('counts each agent by itself', () => {
    expect(tripsAt(30, (index) => call('ls', 'same', `agent${index % 3}`))).toBe(13);
  });

  test('starts afresh when the user speaks, but not at a wake-up', async () => {
    tripsAt(4, () => call('ls'));
    prompt('again, please');
    expect(tripsAt(4, () => call('ls'))).toBe(0);
    prompt('<task-notification>');
    expect(call('ls').halt.cap).toBe('loop');
    await type('/budget-reset');
    expect(tripsAt(9, () => call('ls'))).toBe(5);
  });

  test('watches an attended session only under a budget', async () => {
    const repeat = () => step({ tool_calls: [{ tool_name: 'Read', tool_input: {}, tool_response: 'same' }] });
    expect(tripsAt(9, repeat)).toBe(0);
    await type('/budget $100');
    expect(tripsAt(9, repeat)).toBe(5);
  });
});
