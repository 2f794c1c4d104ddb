import { join } from 'node:path';
import { expect, test } from 'vitest';
import { realClaude } from '../support/claude.ts';
import { bash, inTurn } from '../support/mock-api.ts';
import { sandbox } from '../support/sandbox.ts';

test("the window shows under the user's own status line, and 95% warns in the middle of a turn", async (context) => {
  const box = sandbox(context);
  const claude = await realClaude(context, box);
  const statusLine = { type: 'command', command: `printf 'mine: '; grep -o 'Opus 5.6'` };
  box.write(join(box.claudeDir, 'settings.json'), JSON.stringify({ statusLine }));
  const notifier = `#!/bin/sh\necho "$@" >> ${box.dir}/notices\n`;
  for (const name of ['notify-send', 'osascript']) box.write(join(box.bin, name), notifier, 0o755);
  await box.cli(['install'], { reject: true });

  const term = await claude.open(['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash']);
  await term.see(/mine: Opus 5\.6.*\n *OT: no usage yet/);
  await term.submit('Hello');
  await term.see(/OT: 42% \[======== {12}\] · resets \d\d:\d\d/);

  const untilNotified = bash(`until [ -s ${box.dir}/notices ]; do sleep 0.1; done; cat ${box.dir}/notices`);
  claude.api.answer = inTurn({ ...untilNotified, kind: 'warning' }, { text: 'Finished.', kind: 'warning' });
  await term.submit('Work');
  await term.see(/overtime: 96% of the 5-hour limit is used.*\/overtime[\s\S]*Finished\./);
  await term.see(/OT: 96% .* try \/overtime/);
  expect(claude.api.requests.at(-1).turn).toContain('near its usage limit');
});

test('with an API key the line shows spend', async (context) => {
  const box = sandbox(context);
  const claude = await realClaude(context, box, { login: 'key' });
  await box.cli(['install'], { reject: true });
  claude.api.answer = () => ({ usage: { input_tokens: 0, output_tokens: 60_000 } });
  const term = await claude.open();
  await term.submit('Hello');
  await term.see('OT: $1.20 spent');
});

test('a resumed session gets no estimate before its first reply has shown that there are no figures', async (context) => {
  const box = sandbox(context);
  const claude = await realClaude(context, box);
  await box.cli(['install'], { reject: true });
  claude.api.answer = () => ({ usage: { cache_creation_input_tokens: 100_000 } });
  const { session_id } = await claude.print('Hello');
  const term = await claude.open(['--resume', session_id]);
  await term.see('OT: ');
  expect(term.screen()).toContain('OT: no usage yet');
});
