import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';

const CHECK = ['check', 'limit', '--now', '2026-10-14T10:00:00Z'];

test("the verdict, on the machine's clock and with no buffer", async (context) => {
  const box = sandbox(context, { env: { TZ: 'Europe/Berlin' } });
  const input = "You've hit your session limit · resets 2:30pm\n";
  expect(await box.json(CHECK, { input })).toMatchObject({
    limit: true,
    kind: 'session',
    resetsAt: '2026-10-14T12:30:00.000Z',
  });
  expect((await box.cli(CHECK, { input })).stdout).toBe(
    'A 5-hour limit, resets 14:30 (in 2h 30m). A job would resume then.',
  );
  expect(await box.json(CHECK)).toMatchObject({ limit: false, kind: null, resetsAt: null });
});

test('a bad --now is a misuse', async (context) => {
  const { exitCode, stderr } = await sandbox(context).cli(['check', 'limit', '--now', 'soon']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('Cannot read "soon" as an ISO time')]);
});
