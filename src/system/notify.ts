import { spawn } from 'node:child_process';
import { awakeTimeout } from './awake-clock.ts';
import { SECOND } from './clock.ts';
import { signal } from './processes.ts';
import { clip, oneLine, printable } from './text.ts';

type Note = { event: string; title: string; body: string };
type Channels = {
  desktop: boolean;
  /** The user's shell command. It gets OVERTIME_EVENT, OVERTIME_TITLE and OVERTIME_BODY, and the text on stdin. */
  command?: string;
  timeout?: number;
};

/** Never throws and never hangs: a notifier's failure is not the job's. */
export async function notify(note: Note, { desktop, command, timeout = 10 * SECOND }: Channels): Promise<void> {
  const title = oneLine(note.title, 200);
  const body = clip(printable(note.body), 2000);
  const env = { ...process.env, OVERTIME_EVENT: note.event, OVERTIME_TITLE: title, OVERTIME_BODY: body };
  const commands = [
    ...(desktop ? [desktopCommand(process.platform, title, body)] : []),
    ...(command ? [['/bin/sh', '-c', command]] : []),
  ];
  await Promise.allSettled(commands.map((words) => run(words, env, `${title}\n${body}\n`, timeout)));
}

export function desktopCommand(platform: NodeJS.Platform, title: string, body: string): string[] {
  if (platform === 'darwin') {
    const script = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
    return ['osascript', ...script.flatMap((line) => ['-e', line]), '--', title, body];
  }
  // notify-send reads backslash escapes in the body, and the desktop then reads it as markup.
  const text = body.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return ['notify-send', '--app-name=overtime', '--', title, text];
}

function run([file = '', ...args]: string[], env: NodeJS.ProcessEnv, input: string, timeout: number): Promise<void> {
  return new Promise((resolve) => {
    // In a group of its own, so that a whole pipeline can be ended.
    const child = spawn(file, args, { env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
    const limit = awakeTimeout(timeout);
    limit.onabort = () => child.pid && signal(-child.pid, 'SIGKILL');
    const finish = (): void => {
      limit.onabort = null;
      resolve();
    };
    child.on('error', finish).on('exit', finish);
    child.stdin.on('error', () => {}).end(input);
  });
}
