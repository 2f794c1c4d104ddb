import { disarmBudget, readBudget, readHalt } from '../budget/budget.ts';
import type { Amount } from '../settings/values/amount.ts';
import type { Terms } from './job.ts';

// A session's budget binds its job too. But the one that /goal arms is only a default, which `--budget` replaces.

type Named = Pick<Terms, 'namedBudget'>;

export function sessionCapFor(terms: Named, sessionId: string): Amount | undefined {
  return replacesDefault(terms, sessionId) ? undefined : readBudget(sessionId)?.cap;
}

/** Why the session's fuse keeps this job from running, if it does. */
export function haltFor(terms: Named, sessionId: string): string | undefined {
  const halt = readHalt(sessionId);
  return halt?.cap === 'budget' && replacesDefault(terms, sessionId) ? undefined : halt?.message;
}

/** For when the run begins. Until then the default is all that caps the attended session. */
export function dropGoalBudget(terms: Named, sessionId: string): void {
  if (replacesDefault(terms, sessionId)) disarmBudget(sessionId);
}

function replacesDefault({ namedBudget }: Named, sessionId: string): boolean {
  return namedBudget === true && readBudget(sessionId)?.armedBy === 'goal';
}
