import { reportLimit } from './shared/detach.ts';
import { respond } from './shared/respond.ts';

respond((input) => {
  if (input.error === 'rate_limit' || input.error === 'billing_error') reportLimit(input);
  return undefined;
});
