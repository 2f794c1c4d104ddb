import { rmSync } from 'node:fs';
import { haltAtRequest } from '../../budget/fuse.ts';
import { countTotal } from '../../budget/own-total.ts';
import { claudePid } from '../../claude/command-line/own-process.ts';
import { sessionOf } from '../../claude/sessions/session.ts';
import { processNotes, sessionFile } from '../../state/paths.ts';
import { messageOf } from '../../system/errors.ts';
import { readText, writeAtomic } from '../../system/files.ts';
import { onLines } from '../../system/lines.ts';
import { writeStdout } from '../../system/stdio.ts';
import { afterStep } from '../shared/after-step.ts';
import type { Answer, Question, Questions } from '../shared/module-protocol.ts';
import { afterMove, nextMove } from '../shared/terminal-moves.ts';

// Answers the module's questions, a line for a line, for as long as the module keeps it.

/** units/hook.sh stands aside while this file names a live process. */
const SIGN = sessionFile(processNotes(claudePid()), 'module-helper');
const OWN_SIGN = `${process.pid}\n`;

onLines(process.stdin, (line) => writeStdout(`${JSON.stringify(answerOrError(line))}\n`));
process.on('SIGTERM', () => process.exit());
process.on('exit', () => readText(SIGN) === OWN_SIGN && rmSync(SIGN, { force: true }));

function answerOrError(line: string): Answer<keyof Questions> {
  try {
    return answer(JSON.parse(line));
  } catch (error) {
    return { error: messageOf(error) };
  }
}

function answer(question: Question): Answer<keyof Questions> {
  switch (question.ask) {
    case 'step':
      return answerStep(question);
    case 'request':
      return { halt: haltAtRequest(question.session, countTotal(question.session, question.total)) };
    case 'terminal':
      return nextMove(question, Date.now());
    case 'moved':
      return afterMove(question);
  }
}

function answerStep({ input, total }: Questions['step'][0]): Answer<'step'> {
  // Only now: under a Team or Enterprise login the module is loaded, but is never told of a step.
  if (readText(SIGN) !== OWN_SIGN) writeAtomic(SIGN, OWN_SIGN, { durable: false });
  const reply = afterStep(input, countTotal(sessionOf(input), total));
  const advice = reply?.hookSpecificOutput?.additionalContext as string | undefined;
  // Claude Code names the module before each of its lines.
  return { halt: reply?.stopReason, warning: reply?.systemMessage?.replace(/^overtime: /, ''), advice };
}
