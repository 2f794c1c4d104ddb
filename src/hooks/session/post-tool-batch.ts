import { afterStep } from '../shared/after-step.ts';
import { respond } from '../shared/respond.ts';

respond(afterStep);
