import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../../settings/table.ts';
import { messageOf } from '../../system/errors.ts';
import { type Exit, forwardSignals } from '../child.ts';
import { withPipedInput } from '../print/piped-input.ts';
import type { Program } from '../real-claude.ts';
import { newNotice } from './notice.ts';
import { type Keyboard, keysIn, openKeyboard, resetModes, terminalSize } from './own-terminal.ts';
import { openPty, type Pty } from './pty.ts';
import { newResumer } from './resumer.ts';
import { newScreen } from './screen.ts';
import type { Terminal } from './typist.ts';

const LOOK_EVERY = 250;
/** Output that has paused this long is not in the middle of an escape code. */
const SETTLED = 100;
const SUSPENDED = /\nClaude Code (is|has been) suspended/;

/** Runs Claude Code in a pseudo-terminal, passing everything through, and types the resume when a limit lifts. */
export async function wrapInteractive(claude: Program, args: string[], settings: Settings): Promise<Exit> {
  const { stdout } = process;
  const keyboard = openKeyboard();
  const command = await withPipedInput(claude, args);
  const startedAt = Date.now();
  const screen = newScreen(terminalSize());
  const notice = newNotice((codes) => stdout.write(codes));
  let sinceKey: string | undefined;

  const pty = openPty(...command, terminalSize(), (chunk) => {
    notice.hide();
    stdout.write(chunk);
    screen.add(chunk);
    seat.outputAt = Date.now();
    if (sinceKey === undefined) return;
    // Claude Code cannot stop itself here: with no shell above it in its terminal, the system drops the signal.
    sinceKey += chunk.toString('latin1');
    if (SUSPENDED.test(sinceKey)) suspend();
    else if (sinceKey.length > 4096) sinceKey = undefined;
  });
  const seat: Terminal = {
    pid: pty.pid,
    startedAt,
    keyAt: 0,
    enterAt: 0,
    outputAt: 0,
    view: screen.view,
    press: pty.write,
  };
  const resize = (): void => {
    notice.hide();
    screen.resize(terminalSize());
    pty.resize(terminalSize());
  };
  const suspend = (): void => {
    sinceKey = undefined;
    notice.hide();
    process.off('SIGTSTP', suspend);
    stopUntilContinued(pty, keyboard);
    process.on('SIGTSTP', suspend);
  };

  // A closed window shows first as a failed read or write.
  const hangUp = (): void => pty.signalGroup('SIGHUP');
  stdout.removeAllListeners('error').on('error', hangUp).on('resize', resize);
  keyboard.keys.on('error', hangUp).on('end', hangUp);
  keyboard.take();
  keyboard.keys.on('data', (input: Buffer) => {
    pty.write(input);
    const keys = keysIn(input);
    if (!keys) return;
    sinceKey = '';
    seat.keyAt = Date.now();
    if (keys.includes('\r')) seat.enterAt = seat.keyAt;
  });
  const stopForwarding = forwardSignals(pty.signalGroup);
  process.on('SIGTSTP', suspend);

  const resumer = newResumer(seat, settings);
  let running = true;
  void (async () => {
    // Short naps and the wall clock, because Node's timers stand still while the machine sleeps.
    for (; running; await sleep(LOOK_EVERY)) {
      const text = await resumer.look().catch((error: unknown) => `cannot watch for limits: ${messageOf(error)}`);
      const { outputAt } = seat;
      const view = await screen.view();
      if (running && seat.outputAt === outputAt && Date.now() - outputAt > SETTLED) notice.show(text, view);
    }
  })();

  const exit = await pty.ended;
  running = false;
  notice.hide();
  const { alternate, bracketedPaste } = await screen.view();
  if (alternate || bracketedPaste) resetModes(alternate);
  keyboard.release();
  stopForwarding();
  resumer.close();
  return exit;
}

function stopUntilContinued(pty: Pty, keyboard: Keyboard): void {
  pty.signalGroup('SIGSTOP');
  keyboard.release();
  // The whole group, so that a script around the wrapper stops too and the shell takes over.
  process.kill(0, 'SIGTSTP');
  keyboard.take();
  // A stopped process is not told of a resize.
  process.kill(process.pid, 'SIGWINCH');
  pty.signalGroup('SIGCONT');
}
