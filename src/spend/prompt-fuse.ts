import { type HookInput, type HookReply, isWakeUp, stop } from '../claude/payloads.ts';
import { formatAmount } from '../settings/amount.ts';
import { surveySettings } from '../settings/load.ts';
import { armBudget, budgetInForce, readHalt } from './budget.ts';
import { currentReading } from './cache.ts';
import { checkBudget, replyTo } from './fuse.ts';
import { forgetSteps } from './loops.ts';

/** `/goal` alone shows the goal and these words clear it, with no request to the model. */
const GOAL_CONTROL = /^\s*\/goal(\s+(clear|stop|off|reset|none|cancel))?\s*$/i;
/** A faulty or misspelt budget, or a settings file that cannot be read at all. */
const COULD_LOSE_A_CAP = /(session|default)Budget|^Cannot read/;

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

  if (budget) return replyTo(checkBudget(input, budget, settings.prices));
  const notes = errors.filter((error) => COULD_LOSE_A_CAP.test(error));
  if (/^\s*\/goal\s/.test(prompt)) {
    const cap = settings.defaultBudget;
    armBudget(id, { cap, armedBy: 'goal', baseline: currentReading(input.transcript_path).tally });
    notes.push(
      `This goal has a budget of ${formatAmount(cap)}. /budget-arm AMOUNT changes it; /budget-disarm removes it.`,
    );
  }
  return notes.length ? { systemMessage: `overtime: ${notes.join('\n')}` } : undefined;
}
