import { existsSync } from 'node:fs';
import { isParked } from '../jobs/parking.ts';
import { hasEnded, jobIds, readEntry } from '../jobs/store.ts';
import { armedJobs, looksArmed } from '../schedulers/health.ts';
import { jobFile } from '../state/paths.ts';
import { type Finding, ok, problem, warning } from './finding.ts';

const FIX = 'Run: overtime-ctl cleanup';

/** Reports what a sweep would put right, and leaves it in place as evidence. */
export function checkLeftovers(): Finding[] {
  const live = jobIds().filter((id) => !hasEnded(id));
  const stranded = live.flatMap((id) => {
    const { job, verdict } = readEntry(id);
    if (!job) return problem(`${verdict.reason}. ${FIX}`);
    return isParked(id) || looksArmed(job.scheduler, id)
      ? []
      : problem(`Job ${id} has lost its timer, Node or package. ${FIX}`);
  });
  const holding = jobIds().filter((id) => existsSync(jobFile(id, 'env.json')));
  const remains = [...new Set([...armedJobs().map(({ id }) => id), ...holding])]
    .filter((id) => !live.includes(id))
    .map((id) => warning(`Job ${id} is over, but its timer or stored environment is still there. ${FIX}`));
  const findings = [...stranded, ...remains];
  return findings.length > 0 ? findings : [ok('No job has lost its timer or left anything behind.')];
}
