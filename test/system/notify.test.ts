import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { desktopCommand, notify } from '../../src/system/notify.ts';
import { identify } from '../../src/system/processes.ts';
import { sandbox } from '../support/sandbox.ts';

const note = { event: 'done', title: '-x "$(echo hi)"', body: "it's <b> & `pwd` \\n\nZoë" };

afterEach(() => vi.unstubAllEnvs());

test('the desktop and the command both get the text as it is', async (context) => {
  const box = sandbox(context);
  for (const tool of ['notify-send', 'osascript']) {
    box.write(join(box.bin, tool), `#!/bin/sh\nprintf '%s|' "$@" >${box.dir}/desktop\n`, 0o755);
  }
  vi.stubEnv('PATH', box.env.PATH);
  const command = `{ printf '%s|' "$OVERTIME_EVENT" "$OVERTIME_TITLE" "$OVERTIME_BODY"; cat; } >${box.dir}/command`;
  await notify(note, { desktop: true, command });
  const read = (name) => readFileSync(join(box.dir, name), 'utf8');
  expect(read('command')).toBe(`done|${note.title}|${note.body}|${note.title}\n${note.body}\n`);
  expect(read('desktop')).toContain(`|--|${note.title}|it's`);
});

test('text is an argument to AppleScript, and no markup to a Linux desktop', () => {
  expect(desktopCommand('darwin', note.title, note.body).slice(-3)).toEqual(['--', note.title, note.body]);
  expect(desktopCommand('linux', note.title, note.body).at(-1)).toBe("it's &lt;b&gt; &amp; `pwd` \\\\n\nZoë");
});

test('a missing, failing or unstartable notifier is ignored', async () => {
  vi.stubEnv('PATH', '/nonexistent');
  for (const command of ['exit 1', 'a\0b']) {
    await expect(notify({ ...note, body: '\0'.repeat(1e6) }, { desktop: true, command })).resolves.toBeUndefined();
  }
});

test('a hanging command is ended with its children', async (context) => {
  const file = join(sandbox(context).dir, 'pid');
  await notify(note, { desktop: false, command: `sleep 600 & echo $! >${file}; wait`, timeout: 2000 });
  await expect.poll(() => identify(Number(readFileSync(file, 'utf8')))).toBeUndefined();
});
