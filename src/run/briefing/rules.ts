import { confinementRule } from '../../confine/wording.ts';
import { commits, isReadOnly, type Job, type Terms } from '../../jobs/job.ts';
import { redact } from '../../secrets/redact.ts';
import { branchRule } from '../../worktrees/wording.ts';

const AFTER_FAILURE: Record<Terms['onFailure'], string> = {
  stop: 'stop, and report that you are blocked and why',
  'warn-and-continue': 'note it in the log, leave the work uncommitted and carry on',
  'cleanup-and-exit': 'stop what you have started, leave the work uncommitted, and report that you are blocked',
};

/** The rules of a run, for the agent and each of its subagents. */
export function rulesFor(job: Job): string {
  const { top } = job.tree;
  const writes = !isReadOnly(job);
  const rules = [
    commits(job) &&
      'Uncommitted work is committed before new code is written. overtime makes that checkpoint itself and leaves secret-looking files out; never commit those.',
    commits(job) && 'Commit after each logical unit of work. Never save up three or more changed files.',
    commits(job) &&
      `End on a clean commit. Never skip a hook or signing. If a commit fails for a cause that you cannot mend: ${AFTER_FAILURE[job.terms.onFailure]}.`,
    writes &&
      `After each module, add an entry to ${top}/.claude/overtime-log.md with the Write or Edit tool: a "## <time> <module>" heading, then lines for Done, Files, Checks, Decisions and Next.`,
    'Read the existing code first, and match its patterns.',
    writes && 'Handle null, empty and error cases. Leave no dead code and no placeholder TODO.',
    writes && "Before you use a package, check that the project's manifest lists it.",
    job.terms.flightProxy && "Route HTTP requests through the user's Flight proxy.",
    commits(job) &&
      'At every third commit overtime shows you the task again. Check the work against it, and turn back if it has drifted.',
    `Never push. Finish this task only, inside ${top}.`,
    branchRule(job),
    writes && confinementRule(job),
    writes &&
      job.tree.noSnapshot &&
      'No snapshot holds this folder. Change existing files only with Edit and Write, which keep a copy, and never delete, move or overwrite one by a command or a script.',
    !writes && 'The session is in plan mode: read and plan, but change nothing.',
    ...job.terms.rules,
  ].filter(Boolean);

  return `# Unattended run

The user is away and cannot answer. Make the reasonable choice and note it. If they do write, overtime passes that on in <reply> tags, in its prompt or as a hook's context. When a call is refused, do not reach the same end by another route. To wait for a slow command, the main agent gives it run_in_background and ends its turn with no OVERTIME line, and is woken when it ends. A subagent sees its commands through before it reports. What still runs when you finish is stopped.

## Rules

${rules.map((rule, index) => `${index + 1}. ${rule}`).join('\n')}

## Task

${job.task.text}
${redact(job.task.text) === job.task.text ? '' : '\nSecrets are blanked here with [brackets]. The task in the conversation has them whole.\n'}`;
}
