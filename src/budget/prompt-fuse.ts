import { statSync } from 'node:fs';
import { readCommandLine } from '../claude/command-line/command-line.ts';
import { claudeArguments } from '../claude/command-line/own-arguments.ts';
import { isOn } from '../claude/config/switches.ts';
import { type HookInput, type HookReply, isAttended, isWakeUp, stop } from '../claude/hooks/payloads.ts';
import { configFile } from '../settings/file.ts';
import { surveySettings } from '../settings/load.ts';
import { formatAmount } from '../settings/values/amount.ts';
import { readText } from '../system/files.ts';
import { startingNow } from './baseline.ts';
import { armBudget, budgetInForce, readHalt } from './budget.ts';
import { checkBudget, replyTo } from './fuse.ts';
import { forgetSteps } from './loops.ts';

/** `/goal` alone shows the goal and these words clear it, with no request to the model. */
const GOAL_CONTROL = /^\s*\/goal(\s+(clear|stop|off|reset|none|cancel))?\s*$/i;
/** A faulty or misspelt budget, or a settings file that cannot be read at all. */
const COULD_LOSE_A_CAP = /(session|default)Budget|^Cannot read/;
const NOT_SENT = 'overtime did not send the prompt';

/** For UserPromptSubmit. */
export function fuseAtPrompt(input: HookInput): HookReply | undefined {
  const { session_id: id, prompt = '' } = input;
  if (GOAL_CONTROL.test(prompt)) return undefined;
  const { settings, errors } = surveySettings();
  const budget = budgetInForce(id, settings.sessionBudget);
  const halt = readHalt(id);
  if (halt) return stop(halt.message);
  // To be asked for the same thing again is not a loop.
  if (!isWakeUp(prompt)) forgetSteps(id);

  const goal = /^\s*\/goal\s/.test(prompt);
  const unmetered = (budget || goal) && !isAttended() && whyNoTranscript(input.cwd);
  if (unmetered)
    return stop(`${NOT_SENT}: ${unmetered} leaves no transcript to meter. Drop it, or add --max-budget-usd.`);
  const notes = budget && budget.armedBy !== 'setting' ? [] : errors.filter((error) => COULD_LOSE_A_CAP.test(error));
  // A cap that is armed already holds, and a message will do. A script is shown none.
  const lost = !(budget && isAttended()) && notes.find(losesSessionBudget);
  if (lost) return stop(`${NOT_SENT}, as its budget cannot be read. ${lost}`);
  const reply = budget && replyTo(input, checkBudget(input, budget, settings.prices));
  if (reply) return reply;
  if (goal && !budget) {
    const cap = settings.defaultBudget;
    armBudget(id, { cap, armedBy: 'goal', ...startingNow(input.transcript_path) });
    notes.push(
      `This goal has a budget of ${formatAmount(cap)}. /budget-arm AMOUNT changes it; /budget-disarm removes it.`,
    );
  }
  return notes.length ? { systemMessage: `overtime: ${notes.join('\n')}` } : undefined;
}

/** Nothing if Claude Code has a cap of its own, which needs no transcript. */
function whyNoTranscript(cwd: string): string | undefined {
  const { capped, kept } = readCommandLine(claudeArguments(cwd));
  if (capped) return undefined;
  const variable = 'CLAUDE_CODE_SKIP_PROMPT_HISTORY';
  if (isOn(process.env[variable])) return variable;
  return kept ? undefined : '--no-session-persistence';
}

function losesSessionBudget(error: string): boolean {
  const path = configFile();
  const broken = error.startsWith('Cannot read') && statSync(path).isFile();
  return (broken ? readText(path) : error)?.includes('sessionBudget') ?? false;
}
