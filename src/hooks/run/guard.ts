import { writeFileSync } from 'node:fs';
import { denyTool, type HookInput, type HookReply, stopAtTool } from '../../claude/hooks/payloads.ts';
import { READ_ONLY_TOOLS, subjectOf } from '../../claude/hooks/tools.ts';
import { displacedPrefix } from '../../confine/displaced.ts';
import { isRunNote, unsavedTarget } from '../../guard/file-write.ts';
import { type Scope, scopeFor } from '../../guard/scope.ts';
import { checkTool } from '../../guard/tool.ts';
import { isReadOnly, type Job } from '../../jobs/job.ts';
import { canKeep, keepOriginal } from '../../jobs/originals.ts';
import { hasEnded } from '../../jobs/store.ts';
import { runHalt } from '../../run/halt.ts';
import { recordRefusal } from '../../run/supervise/denials.ts';
import { respond } from '../shared/respond.ts';
import { runningJob } from '../shared/running-job.ts';

// One program answers three events, so that its word at SessionStart proves that the guard itself can run.
respond((input) => {
  const job = runningJob();
  if (input.hook_event_name === 'PreToolUse') return judge(job, input);
  if (input.hook_event_name === 'PermissionRequest') return grantNotes(job, input);
  writeFileSync(2, process.env.OVERTIME_NONCE ?? '');
  return undefined;
}, stopAtTool);

function judge(job: Job, { tool_name: tool = '', tool_input: input = {}, cwd }: HookInput): HookReply | undefined {
  const halt = hasEnded(job.id) ? 'The job has ended.' : (runHalt(job.id) ?? displacedPrefix(process.env));
  if (halt) return stopAtTool(halt);
  const reason =
    isReadOnly(job) && !READ_ONLY_TOOLS.includes(tool)
      ? 'The session is in plan mode, so this run only reads. Put what you would do in your last message.'
      : objectionTo(job, tool, input, scopeOf(job, cwd));
  if (!reason) return undefined;
  recordRefusal(job.id, { tool, input: subjectOf(input), reason, by: 'guard' });
  return denyTool(`overtime: ${reason}`);
}

/** A file tool may change a small file that no snapshot holds, once there is a copy. */
function objectionTo(job: Job, tool: string, input: Record<string, unknown>, scope: Scope): string | undefined {
  const target = scope.unsaved?.length && /^(Write|\w*Edit)$/.test(tool) ? unsavedTarget(input, scope) : undefined;
  if (!target || !canKeep(target)) return checkTool(tool, input, scope)?.reason;
  const refusal = checkTool(tool, input, { ...scope, unsaved: [] });
  if (!refusal) keepOriginal(job.id, target);
  return refusal?.reason;
}

/** All from the job's record, which neither the agent nor the repository can change. */
function scopeOf({ tree, setup, terms, run }: Job, cwd: string): Scope {
  const given = { unsaved: run?.unsaved, since: run?.unsavedAt, allow: terms.allow, allowRules: setup.allowRules };
  return scopeFor(tree.top, cwd, [...setup.addedDirs, ...terms.writable], given);
}

/** Claude Code protects .claude/ against every allow rule; only this answer opens the log and RESUME.md. */
function grantNotes(job: Job, { tool_name: tool, tool_input: input, cwd }: HookInput): HookReply | undefined {
  const path = (tool === 'Write' || tool === 'Edit') && input?.file_path;
  if (typeof path !== 'string' || !isRunNote(path, scopeFor(job.tree.top, cwd, []))) return undefined;
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision: { behavior: 'allow' } } };
}
