import type { Command } from 'commander';
import { entryToUndo } from '../../undo/choose.ts';
import { describeOutcome } from '../../undo/outcome.ts';
import type { UndoOptions } from '../../undo/undo.ts';
import { undoWhole } from '../../worktrees/undo.ts';
import { show } from '../output.ts';

export function define(command: Command): void {
  command
    .argument('[id]', "a job, by id or its beginning; this project's last by default")
    .option('--dry-run', 'show what would change, and change nothing')
    .option('--redo', "bring an undone job's work back")
    .option('--skip-conflicts', 'leave the files that you changed too, and take back the rest')
    .option('--json', 'print JSON')
    .action(async (id: string | undefined, options: UndoOptions & { json?: boolean }) => {
      show(await undoWhole(entryToUndo(id, process.cwd()), options), options.json, describeOutcome);
    });
}
