import { quoted } from '../../settings/values/typed.ts';
import { Misuse } from '../../system/errors.ts';
import { printable } from '../../system/text.ts';
import { entryToUndo } from '../../undo/choose.ts';
import { describeOutcome } from '../../undo/outcome.ts';
import { undoWhole } from '../../worktrees/undo.ts';

const FLAGS = ['--dry-run', '--redo', '--skip-conflicts'];

/** The reply to `/overtime undo`, given the words after it. */
export async function undoCommand(words: string[], cwd: string): Promise<string> {
  const [id, ...others] = words.filter((word) => !FLAGS.includes(word));
  if (others.length > 0 || id?.startsWith('-')) {
    throw new Misuse(`Cannot read ${quoted(words.join(' '))}. Try /overtime undo [ID] [${FLAGS.join('] [')}].`);
  }
  const [dryRun, redo, skipConflicts] = FLAGS.map((flag) => words.includes(flag));
  return `\n${printable(describeOutcome(await undoWhole(entryToUndo(id, cwd), { dryRun, redo, skipConflicts })))}`;
}
