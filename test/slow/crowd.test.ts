import { join } from 'node:path';
import { expect, test } from 'vitest';
import { mishaps } from '../support/mishaps.ts';

test('30 jobs armed at once all run, and those of one work tree one at a time', {
  timeout: 240_000,
}, async (context) => {
  const world = await mishaps(context, 'systemd');
  const { box } = world;
  const apart = Array.from({ length: 25 }, (_, index) => join(box.home, `tree-${index}`));
  for (const tree of apart) box.git('clone', '-q', '.', tree);
  const trees = [...apart, ...Array(5).fill(box.project)];

  const ids = await Promise.all(trees.map((tree) => world.schedule('now', tree)));
  await world.until('all to end', () => ids.every((id) => world.has(id, 'final')), 180_000);
  for (const id of ids) expect(await world.ended(id)).toEqual({ state: 'done', reason: 'All finished.' });
  expect(world.noted('start').sort()).toEqual(ids.sort());
  expect(world.noted('overlap')).toEqual([]);
  expect(world.inhibitor.held()).toEqual([]);
});
