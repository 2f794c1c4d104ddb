import type { Job } from '../../jobs/job.ts';

/** No such host can exist, and it is also a well-formed key of git's configuration. */
const NOWHERE = 'overtime-placeholder.invalid';

/** What stands for a secret that is gone. An address stays one, or a client would take it for a local database's name. */
export function placeholderFor(value: string): string {
  const scheme = /^[a-z][a-z0-9+]{0,30}(:[a-z]{1,20})?:\/\//.exec(value)?.[0];
  return scheme ? `${scheme}${NOWHERE}/placeholder` : NOWHERE;
}

/** The variables that are placeholders. */
export function lostVariables(env: Record<string, string>): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value === placeholderFor(value) ? name : []));
}

/** For the user and the agent alike. Undefined if the run has all its secrets. */
export function describeLoss({ blanked = [], task }: Job, env: Record<string, string>): string | undefined {
  // A task that was not given is in the conversation, whole.
  const places = blanked.flatMap((path) => (path !== 'task.text' ? "the job's options" : task.given ? 'the task' : []));
  const lost = [...lostVariables(env), ...[...new Set(places)].map((place) => `a secret in ${place}`)];
  if (lost.length === 0) return undefined;
  return `The run has only a placeholder for ${lost.join(', ')}: secrets do not outlast a reboot, a logout or their job.`;
}
