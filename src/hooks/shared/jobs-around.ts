import { liveJobs } from '../../jobs/store.ts';
import { formatMoment } from '../../system/clock.ts';
import { isInTree } from '../../system/paths.ts';
import { oneLine } from '../../system/text.ts';

/** The jobs that the user asked for in this project. After /clear they belong to a session that is out of sight. */
export function describeJobsAround(cwd: string): string {
  return liveJobs()
    .filter(({ origin, tree }) => origin === 'asked' && isInTree(cwd, tree.top))
    .map(({ id, task, phase, dueAt }) => {
      const when = phase.state === 'waiting' ? `resumes at ${formatMoment(dueAt, Date.now())}` : `is ${phase.state}`;
      return `Job ${id} of another session here, "${oneLine(task.summary, 50)}", ${when}. To stop it: overtime-ctl cancel ${id}`;
    })
    .join('\n');
}

/** Warns a session that has just opened of an agent at work in the same files. */
export function describeRunAround(cwd: string): string {
  return liveJobs()
    .filter(({ phase, tree }) => phase.state === 'running' && isInTree(cwd, tree.top))
    .map(
      ({ id, task }) =>
        `overtime: job ${id}, "${oneLine(task.summary, 50)}", is running in this project, and may change or commit the files that you work on. Watch it: overtime-ctl logs -f ${id}. Stop it: overtime-ctl cancel ${id}`,
    )
    .join('\n');
}
