import type { Command } from 'commander';
import { type WrapFlags, wrapSettings } from '../../wrapper/settings.ts';
import { wrap } from '../../wrapper/wrap.ts';
import { print } from '../output.ts';

export function define(command: Command): void {
  command
    .usage('[options] [claude arguments]')
    .argument('[arguments...]', 'passed to claude, as is everything from the first word that is not an option below')
    .option('--resume-text <text>', 'what to type (CLAUDE_RESUME_TEXT; default: proceed)')
    .option('--resume-buffer <time>', 'wait after the reset, as 45 or 2m (CLAUDE_RESUME_BUFFER; default: 30s)')
    .option('--resume-dry-run', 'say what would be typed, and type nothing (CLAUDE_RESUME_DRY_RUN=1)')
    .option('--self-test', 'see a stand-in for claude hit a limit and be resumed')
    .helpOption('--help-resume', "show this help; --help shows Claude Code's")
    .addHelpText(
      'after',
      "\nCLAUDE_RESUME_BIN names the claude to run.\nTo always use it: alias claude='overtime-ctl wrap'",
    )
    .allowUnknownOption()
    .passThroughOptions()
    .action(async (args: string[], flags: WrapFlags & { selfTest?: true }) => {
      const settings = wrapSettings(flags);
      if (!flags.selfTest) return wrap(args, settings);
      const { rehearseWrap } = await import('../../wrapper/self-test.ts');
      return rehearseWrap(settings.resumeText, print);
    });
}
