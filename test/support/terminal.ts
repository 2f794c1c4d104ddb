import { setTimeout as sleep } from 'node:timers/promises';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';

/** Runs a program in a real pseudo-terminal and keeps the screen that a user would see. */
export function terminal(box, file, args, { env = {}, cwd = box.project, cols = 160, rows = 60 } = {}) {
  const display = new xterm.Terminal({ cols, rows, allowProposedApi: true });
  const child = pty.spawn(file, args, { cols, rows, cwd, env: { ...box.env, ...env } });
  child.onData((data) => display.write(data));
  let running = true;
  const exited = new Promise((resolve) => child.onExit(resolve)).finally(() => {
    running = false;
  });
  const term = {
    child,
    exited,
    screen() {
      const { active } = display.buffer;
      const lines = Array.from({ length: active.length }, (_, row) => active.getLine(row).translateToString(true));
      return lines.join('\n').trimEnd();
    },
    see: (text, timeout = 30_000) => box.expect.poll(term.screen, { timeout }).toMatch(text),
    press: (keys) => child.write(keys),
    /** Enter goes apart from the text, or Claude Code takes both for a paste. */
    async submit(line) {
      child.write(line);
      await term.see(line.slice(0, 40));
      await sleep(300);
      child.write('\r');
    },
    /** As when its window is closed. */
    close(signal = 'SIGHUP') {
      if (running) child.kill(signal);
      return exited;
    },
  };
  box.defer(() => term.close('SIGKILL'));
  return term;
}
