import { existsSync, statSync } from 'node:fs';
import { claudeArguments } from '../claude/own-arguments.ts';
import { type HookInput, type HookReply, isAttended, isWakeUp, stop } from '../claude/payloads.ts';
import { sessionOf } from '../claude/session.ts';
import { formatAmount } from '../settings/amount.ts';
import { configFile } from '../settings/file.ts';
import { surveySettings } from '../settings/load.ts';
import { readText } from '../system/files.ts';
import { startingNow } from './baseline.ts';
import { armBudget, budgetInForce, readHalt } from './budget.ts';
import { checkBudget, replyTo } from './fuse.ts';
import { forgetSteps } from './loops.ts';

/** `/goal` alone shows the goal and these words clear it, with no request to the model. */
const GOAL_CONTROL = /^\s*\/goal(\s+(clear|stop|off|reset|none|cancel))?\s*$/i;
/** A faulty or misspelt budget, or a settings file that cannot be read at all. */
const COULD_LOSE_A_CAP = /(session|default)Budget|^Cannot read/;
const UNMETERED =
  'overtime did not send the prompt: with --no-session-persistence there is no transcript, so its budget cannot be kept. ' +
  'Leave that flag out, or add --max-budget-usd.';

/** For UserPromptSubmit. */
export function fuseAtPrompt(input: HookInput): HookReply | undefined {
  const { session_id: id, prompt = '' } = input;
  if (GOAL_CONTROL.test(prompt)) return undefined;
  const { settings, errors } = surveySettings();
  const budget = budgetInForce(sessionOf(input), settings.sessionBudget);
  const halt = readHalt(id);
  if (halt) return stop(halt.message);
  // To be asked for the same thing again is not a loop.
  if (!isWakeUp(prompt)) forgetSteps(id);

  const goal = /^\s*\/goal\s/.test(prompt);
  if ((budget || goal) && escapesMeter(input)) return stop(UNMETERED);
  if (budget) return replyTo(checkBudget(input, budget, settings.prices));
  const notes = errors.filter((error) => COULD_LOSE_A_CAP.test(error));
  // A script is shown no message, and would run with no cap.
  const lost = !isAttended() && notes.find(losesSessionBudget);
  if (lost) return stop(`overtime did not send the prompt, as its budget cannot be read. ${lost}`);
  if (goal) {
    const cap = settings.defaultBudget;
    armBudget(id, { cap, armedBy: 'goal', ...startingNow(input.transcript_path) });
    notes.push(
      `This goal has a budget of ${formatAmount(cap)}. /budget-arm AMOUNT changes it; /budget-disarm removes it.`,
    );
  }
  return notes.length ? { systemMessage: `overtime: ${notes.join('\n')}` } : undefined;
}

function escapesMeter({ transcript_path, cwd }: HookInput): boolean {
  if (isAttended() || existsSync(transcript_path)) return false;
  const args = claudeArguments(cwd);
  return args.includes('--no-session-persistence') && !args.some((arg) => arg.startsWith('--max-budget-usd'));
}

function losesSessionBudget(error: string): boolean {
  const path = configFile();
  const broken = error.startsWith('Cannot read') && statSync(path).isFile();
  return (broken ? readText(path) : error)?.includes('sessionBudget') ?? false;
}
