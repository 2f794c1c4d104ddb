import { checkLine, inScratchHome, REHEARSAL_OPENING } from '../self-test/scratch-home.ts';
import { REHEARSED_LIMIT, REHEARSED_REPLY } from '../self-test/stand-in-ui.ts';
import { SECOND } from '../system/clock.ts';
import { Failure } from '../system/errors.ts';
import { packageFile } from '../system/folders.ts';
import { oneLine } from '../system/text.ts';
import { waitFor } from '../system/wait.ts';
import { openPty } from './terminal/pty.ts';

/** Wraps the stand-in in a terminal of its own, and watches it hit a limit and be resumed. Throws a Failure if it is not. */
export function rehearseWrap(resumeText: string, say: (line: string) => void): Promise<void> {
  return inScratchHome(async ({ env }) => {
    say(REHEARSAL_OPENING);
    const text = oneLine(resumeText, 40);
    const args = [packageFile('dist/cli.cjs'), 'wrap', '--resume-buffer', '1', '--resume-text', text];
    let shown = '';
    const pty = openPty({ file: process.execPath, env }, args, { cols: 120, rows: 24 }, (chunk) => {
      shown += chunk;
    });
    const checks = {
      'The stand-in hit a limit that lifts in 3 seconds': REHEARSED_LIMIT,
      'The wrapper said when it would resume': 'overtime: will type',
      [`It typed "${text}" after the reset, and the stand-in resumed`]: REHEARSED_REPLY,
    };
    try {
      for (const [claim, sign] of Object.entries(checks)) {
        const holds = await waitFor(() => shown.includes(sign), 20 * SECOND);
        say(checkLine(claim, holds));
        if (!holds)
          throw new Failure(`The self-test failed. The terminal last showed: ${oneLine(shown.slice(-200), 200)}`);
      }
    } finally {
      pty.signalGroup('SIGHUP');
      await pty.ended;
    }
    say('\nThe self-test passed.');
  });
}
