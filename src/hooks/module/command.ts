import { HookInput } from '../../claude/hooks/payloads.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { parseJson } from '../../system/json.ts';
import { readStdin, writeStdout } from '../../system/stdio.ts';
import { answerCommand } from '../slash/answer.ts';

const input = parseJson(HookInput, readStdin());
// In a parked terminal, a command is about the conversation that it waits for.
const session = readNote(input.session_id, 'parked')?.session ?? sessionOf(input);
const typed = input.command_name ?? '';
const name = typed.slice(typed.indexOf(':') + 1);
answerCommand(name, input, session, { reloads: true, cancelsWait: name !== typed }).then(writeStdout);
