import { familyIn, type Limit } from '../../limits/limit.ts';
import type { Job } from '../job.ts';

type Models = Pick<Job, 'terms' | 'setup' | 'run'>;

/** Whether the job has another model that this limit leaves alone. */
export function hasFallback({ terms: { fallbackModel }, setup }: Models, limit?: Limit): boolean {
  if (limit?.kind !== 'model' || !fallbackModel) return false;
  const { model = '' } = setup;
  return (familyIn(fallbackModel) ?? fallbackModel) !== (familyIn(model) ?? model);
}

/** Whether it goes on at once. A limit that strikes while it is on the fallback model is that model's own. */
export function fallsBack(job: Models, limit?: Limit): boolean {
  return hasFallback(job, limit) && job.run?.fallbackUntil === undefined;
}
