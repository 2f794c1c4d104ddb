import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { claudePid } from '../../claude/command-line/own-process.ts';
import { SLASH_COMMANDS } from '../../claude/config/command-list.ts';
import { claudeDir } from '../../claude/config/folders.ts';
import { commandOwner, hasSkill } from '../../claude/config/slash-commands.ts';
import { surveySettings } from '../../settings/load.ts';
import { processNotes, type SessionFile, sessionFile, stateFile } from '../../state/paths.ts';
import { writeAtomic } from '../../system/files.ts';
import { readStdin, writeStdout } from '../../system/stdio.ts';
import { type Greeting, PROTOCOL } from '../shared/module-protocol.ts';

// Tells a module that has just been loaded what to do. Silence keeps it off.
if (JSON.parse(readStdin()).protocol === PROTOCOL && surveySettings().settings.module)
  writeStdout(JSON.stringify(greet()));

function greet(): Greeting {
  const alive = sessionFile(processNotes(claudePid()), 'module-alive');
  writeAtomic(alive, '', { durable: false });
  const commands = Object.keys(SLASH_COMMANDS).filter((name) => !isTaken(name));
  const signs: { budget: SessionFile; run: SessionFile[] } = {
    budget: 'budget.json',
    run: ['handover.json', 'parked.json'],
  };
  return { commands, sessions: stateFile('sessions'), signs, alive };
}

/** A module's command beats every other, so it leaves out those that would beat ours in Markdown. */
function isTaken(name: string): boolean {
  const local = join(process.env.CLAUDE_PROJECT_DIR ?? '.', '.claude');
  if (commandOwner(name) === 'user' || hasSkill(local, name)) return true;
  return local !== claudeDir() && existsSync(join(local, 'commands', `${name}.md`));
}
