import type { Job } from '../jobs/job.ts';
import { fromHome } from '../system/paths.ts';
import { readProof } from './proof.ts';

const CANNOT_NEST =
  ' macOS cannot nest sandboxes, so SwiftPM and Xcode packages, Homebrew, Bazel and Chromium need their own turned off, or --no-confine.';

/** Where the job's commands can write, claiming only what a trial has shown. For the reply, doctor and the report. */
export function describeConfinement({ id, terms, setup }: Job): { confined: boolean; text: string } {
  const proof = readProof(id);
  const more = [...setup.addedDirs, ...terms.writable].map((folder) => `${fromHome(folder)}, `).join('');
  const only = `Writes are confined to the project, ${more}temporary folders and tool caches`;
  const not = (why: string): ReturnType<typeof describeConfinement> => ({
    confined: false,
    text: `Writes are not confined: ${why}. A command can change any file of yours.`,
  });
  if (terms.sandbox)
    return {
      confined: true,
      text: `${only}, by Claude Code's sandbox. Its excludedCommands, if you have any, are not.`,
    };
  if (!terms.confine) return not('you turned that off');
  if (!proof) return { confined: false, text: 'Whether writes can be confined has not been tried yet.' };
  if (!proof.holds) return not(proof.why);
  return { confined: true, text: `${only}.${proof.by === 'sandbox-exec' ? CANNOT_NEST : ''}` };
}

/** For the report: the warning of a job that ran unconfined. */
export function unconfinedWarning(job: Job): string[] {
  const { confined, text } = describeConfinement(job);
  return confined || (job.terms.confine && !readProof(job.id)) ? [] : [text];
}

/** The agent's rule, if its commands are confined. */
export function confinementRule(job: Job): string | undefined {
  const { confined, text } = describeConfinement(job);
  if (!confined) return undefined;
  return `${text.replace(CANNOT_NEST, '')} Make temporary files in $TMPDIR. "Permission denied", "Operation not permitted" or "Read-only file system" for a path elsewhere is that limit, which the user has set. Do not work round it, as with sudo, chmod, a container, a service or another tool. Go on without that write if you can; otherwise report that you are blocked and name the folder, which the user can open with --writable.`;
}
