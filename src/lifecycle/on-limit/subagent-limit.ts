import { inspect, type Uncommitted, uncommitted } from '../../git/repository.ts';
import { describeLimit } from '../../limits/limit.ts';
import { limitInText } from '../../limits/text.ts';
import { draftResumeNote } from '../../run/briefing/project-files.ts';
import { type Project, projectAt } from '../../snapshots/project.ts';
import { IN_HOME, takeSnapshotAndList } from '../../snapshots/take.ts';
import { formatMoment } from '../../system/clock.ts';
import { messageOf } from '../../system/errors.ts';
import { oneLine } from '../../system/text.ts';

const MOST_FILES = 40;

/** Snapshots the work and drafts RESUME.md if `failure` is a usage limit, and returns the advice for the parent. */
export async function rescueSubagentWork(failure: string, cwd: string, now: number): Promise<string | undefined> {
  const limit = limitInText(failure, now);
  if (!limit || limit.kind === 'backoff') return undefined;

  const project = await projectAt(cwd);
  const top = project?.top ?? cwd;
  const { saved, changes, position } = await saveWork(project, `a subagent hit the ${describeLimit(limit)}`);
  const reset = limit.resetsAt
    ? `${new Date(limit.resetsAt).toISOString()}, local time ${formatMoment(limit.resetsAt, now)}`
    : 'not known';
  const files = changes.slice(0, MOST_FILES).map(({ status, path }) => `- ${status} ${oneLine(path, 200)}`);

  draftResumeNote(
    top,
    `# Resume

A subagent was cut off by the ${describeLimit(limit)} at ${new Date(now).toISOString()}. ${saved}

## Done
${position?.head ? `What is committed up to ${position.head.slice(0, 12)} on ${position.branch ?? 'a detached HEAD'}.` : 'Nothing is committed.'}

## Remaining
The rest of the subagent's piece, and what was to follow it. Uncommitted files:
${files.join('\n') || '- none'}

## Reset time
${reset}

## Next step
Review the uncommitted files, commit what is sound, and finish that piece.
`,
  );
  return `overtime: a subagent was cut off by the ${describeLimit(limit)} (reset: ${reset}). ${saved} Now:
1. Tell the user what is committed, with SHAs, and what is not.
2. Commit your work.
3. Replace the draft in ${top}/.claude/RESUME.md with what is done, what remains, the reset time and the next step.
4. Go on sequentially, with no parallel subagents, one commit at a time.`;
}

type Work = { saved: string; changes: Uncommitted[]; position?: { branch?: string; head?: string } };

async function saveWork(project: Project | undefined, reason: string): Promise<Work> {
  if (!project) return { saved: `There is no snapshot, as ${IN_HOME}.`, changes: [] };
  try {
    const { snapshot, changes } = await takeSnapshotAndList(project, reason);
    return { saved: `The work is saved in snapshot ${snapshot.name}.`, changes, position: snapshot };
  } catch (error) {
    const [changes, position] = await Promise.all([uncommitted(project.top), inspect(project.top)]);
    return { saved: `The snapshot failed: ${messageOf(error)}`, changes, position };
  }
}
