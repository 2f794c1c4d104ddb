import { isOutage } from '../../claude/transcript/rows.ts';
import { reportLimit } from '../shared/detach.ts';
import { respond } from '../shared/respond.ts';

respond((input) => {
  if (input.error === 'rate_limit' || input.error === 'billing_error' || isOutage(input.error)) reportLimit(input);
  return undefined;
});
