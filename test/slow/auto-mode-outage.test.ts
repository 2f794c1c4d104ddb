import { expect, test } from 'vitest';
import { bash, inTurn } from '../support/mock-api.ts';
import { DONE, night } from '../support/night.ts';

// Claude Code backs off for about 150 s before it gives up.
test('ten missing verdicts in a row are an outage, and the job then finishes', {
  timeout: 400_000,
}, async (context) => {
  const world = await night(context);
  const unanswered = (n) => ({ ...bash(`node -e "${n}"`), check: 'rate_limited' });
  const work = bash('touch lexer.js && git add lexer.js && git commit -qm Lexer');
  const answer = inTurn(...Array.from({ length: 10 }, (_, n) => unanswered(n)), work, DONE);
  const { id } = await world.start(answer, [], { args: ['--permission-mode', 'auto'] });

  expect(await world.ended(id, 360_000)).toMatchObject({ state: 'done' });
  expect(world.events(id).filter(({ by }) => by === 'no-check')).toHaveLength(10);
  expect(world.events(id)).toContainEqual(
    expect.objectContaining({ type: 'wait', why: "auto mode's check did not answer" }),
  );
  expect(world.record(id).run).toMatchObject({ attempts: 2, setbacks: { interruption: 0 } });
  expect(world.box.git('log', '-1', '--format=%s')).toBe('Lexer');
});
