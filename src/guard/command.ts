import { judge, type Refusal, refuse } from './refusal.ts';
import type { Scope } from './scope.ts';
import { UNKNOWN } from './shell/gaps.ts';
import { invoke } from './shell/invoke.ts';
import { newShell, refuseComplex } from './shell/state.ts';
import { walk, walkScript } from './shell/walk.ts';

// Linux passes no longer argument to a shell.
const MAX_LENGTH = 131_072;

/** Judges a shell command as text, without running any of it. Undefined means that it may run. */
export function checkCommand(command: string, scope: Scope): Refusal | undefined {
  return judge(() => {
    if (command.length > MAX_LENGTH) {
      refuse(
        'unreadable',
        `A command of over ${MAX_LENGTH} characters cannot be checked. Write large files with the Write tool.`,
      );
    }
    const shell = newShell(scope, { script: walkScript, node: walk, command: invoke }, command);
    try {
      walkScript(command, shell, UNKNOWN);
      // Last, because a trap usually names variables and functions that are set after it.
      for (const trap of shell.shared.traps) walkScript(trap.source, trap.shell, UNKNOWN);
    } catch (error) {
      // The parser does not limit every kind of nesting, and can run out of stack.
      if (error instanceof RangeError) refuseComplex();
      throw error;
    }
  });
}
