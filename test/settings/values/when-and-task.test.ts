import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseWhen } from '../../../src/settings/values/when.ts';
import { parseWhenAndTask } from '../../../src/settings/values/when-and-task.ts';
import { Misuse } from '../../../src/system/errors.ts';

const NOW = Date.UTC(2027, 0, 3, 12);
const TIMES = ['1h', '90', '2h 30m', 'in 2 hours and 30 minutes', '3 pm', 'tomorrow 8am', '8am tomorrow', 'now'];
const TASKS = ['finish the parser', 'refactor', 'test it\n- twice', 'modify 3 files by 5pm', 'address "all" notes'];

test('any time and any task come apart again', () => {
  const joint = fc.constantFrom(' ', '  ', ', ', ': ', '\n');
  fc.assert(
    fc.property(fc.constantFrom(...TIMES), joint, fc.constantFrom(...TASKS), (time, between, task) => {
      expect(parseWhenAndTask(time + between + task, NOW)).toEqual({ when: parseWhen(time, NOW), task });
    }),
  );
});

test('either may be missing, and quotes round the whole task are dropped', () => {
  expect(parseWhenAndTask('', NOW)).toEqual({});
  expect(parseWhenAndTask('now', NOW)).toEqual({ when: NOW });
  expect(parseWhenAndTask('finish the parser', NOW)).toEqual({ task: 'finish the parser' });
  expect(parseWhenAndTask('now "finish it"', NOW)).toEqual({ when: NOW, task: 'finish it' });
});

test.for([
  '2x finish the parser',
  '2 huors finish the parser',
  '1h 30x finish it',
  '25:00 finish it',
  '3 an finish it',
  '3am tomorow',
  'tomorow 8am',
  'firday 9am fix it',
  'next week',
  'two hours',
  'an huor',
  '3am until 8am',
  '3pm PST fix it',
  '3 tests are failing',
  '-5m finish it',
  '15.30 finish it',
  'finish the parser at 3am',
  'soon',
])('%j is refused, not taken for a task', (text) => {
  expect(() => parseWhenAndTask(text, NOW)).toThrow(Misuse);
});

test('any text gives a time, a part of itself or advice', () => {
  const word = fc.oneof(fc.constantFrom(...TIMES, ...TASKS, '"', '-', ','), fc.string());
  fc.assert(
    fc.property(fc.array(word), (words) => {
      const text = words.join(' ');
      try {
        const { when = NOW, task = '' } = parseWhenAndTask(text, NOW);
        expect([when >= NOW, text.includes(task)]).toEqual([true, true]);
      } catch (error) {
        expect(error).toBeInstanceOf(Misuse);
      }
    }),
  );
});
