import { describeConfinement } from '../../confine/wording.ts';
import { awaitsWorktree } from '../../jobs/branch.ts';
import { commits, isEmpowered, isReadOnly, type Job } from '../../jobs/job.ts';
import { promptFor } from '../../run/briefing/prompt.ts';
import { rulesFor } from '../../run/briefing/rules.ts';
import { evidentTestCommand, missingFrom } from '../../run/briefing/test-command.ts';
import { type Amount, formatAmount } from '../../settings/values/amount.ts';
import { formatClock, formatMoment, formatSpan } from '../../system/clock.ts';
import { labelled } from '../../system/columns.ts';
import { describeHold } from '../../system/keep-awake.ts';
import { fromHome } from '../../system/paths.ts';
import { count } from '../../system/text.ts';
import { WITHOUT_SNAPSHOT } from '../../undo/cover.ts';
import { describeBranch } from '../../worktrees/wording.ts';
import type { Scheduled } from './arm.ts';

const PAYERS = {
  subscription: 'your subscription',
  key: 'your API key',
  token: 'your token',
  cloud: 'your cloud provider',
};
const ON_FAILURE = { stop: 'stop', 'warn-and-continue': 'go on', 'cleanup-and-exit': 'give up' };

/** The reply to scheduling: all that the user needs to know before going to bed. */
export function describeSchedule(
  { job, hold, notes, fuse, replaced, dryRun, ahead, capped }: Scheduled,
  cancel: string,
  now: number,
  width?: number,
): string {
  const when = formatMoment(job.dueAt, now);
  const { droppedEnv, heldEnv = [] } = job.setup;
  const rows: [string, string | false | undefined][] = [
    ['Task', job.task.summary],
    ['Branch', describeBranch(job, job.queue?.after)],
    ['May', powersOf(job)],
    ['Files', !isReadOnly(job) && describeConfinement(job).text],
    ['First', checkpointOf(job)],
    ['Done', doneOf(job)],
    ['Caps', capsOf(job, fuse, now)],
    ['Awake', !dryRun && (hold ? describeHold(hold, now) : 'Not known yet. Look again with `overtime-ctl status`.')],
    ['Note', droppedEnv.length > 0 && `The run will not see ${some(droppedEnv)}, which could bill another account.`],
    [
      'Note',
      heldEnv.length > 0 && `A reboot or logout loses ${some(heldEnv)}. The passEnv setting keeps secrets on disk.`,
    ],
    ...notes.map((note): [string, string] => ['Note', note]),
    ['Cancel', !dryRun && cancel],
  ];
  const head = capped
    ? `Queued as job ${job.id}, but it does not start by itself. ${capped}\nTo go on all the same: overtime-ctl start ${job.id}`
    : job.queue
      ? taskHead(job, ahead, dryRun, now)
      : dryRun
        ? `Would resume at ${when}. Nothing was scheduled.`
        : `Resumes at ${when}, as job ${job.id}${replaced ? `, in place of ${replaced}` : ''}.`;
  const body = labelled(
    rows.map(([label, text]) => [label, text ? [text] : []]),
    width,
  );
  const told = dryRun
    ? `\n\nThe agent would get these rules:\n\n${rulesFor(job)}\nAnd this prompt:\n\n${promptFor(job)}`
    : '';
  return `${head}\n${body}${told}`;
}

function taskHead(
  { id, dueAt, queue }: Job,
  ahead: number | undefined,
  dryRun: boolean | undefined,
  now: number,
): string {
  const waits = [queue?.after && `once job ${queue.after} is done`, ahead && `behind ${count(ahead, 'task')}`].filter(
    Boolean,
  );
  const time = dueAt > now ? [`${waits.length > 0 ? 'not before' : 'at'} ${formatMoment(dueAt, now)}`] : [];
  const turn = [...waits, ...time].join(', ') || 'now';
  return dryRun ? `It would start ${turn}. Nothing was queued.` : `Queued as job ${id}. It starts ${turn}.`;
}

function powersOf(job: Job): string {
  if (isReadOnly(job)) {
    const later = job.terms.autoPermissions === 'full' ? ' If it leaves that mode: edit and run shell commands.' : '';
    return `only read, because the session is in plan mode.${later}`;
  }
  const allowed = isEmpowered(job)
    ? `edit ${awaitsWorktree(job) ? 'its work tree' : fromHome(job.project)} and run ${job.terms.sandbox ? 'sandboxed ' : ''}shell commands, until the run ends`
    : 'do only what the session is already allowed';
  const checked = isEmpowered(job) && job.setup.permissionMode === 'auto' ? " Auto mode's check stays on." : '';
  const excepted = job.terms.allow.map((command) => `\`${command}\``).join(', ');
  return `${allowed}.${checked} Pushes and destructive commands are blocked${excepted && `, but it may wipe data with ${excepted}`}.`;
}

function doneOf(job: Job): string | undefined {
  const { verify } = job.terms;
  if (verify) {
    // Named even in plan mode, since it runs if the session leaves that mode.
    const when = isReadOnly(job) ? 'with a plan. If the session leaves plan mode, only' : 'only';
    const missing = missingFrom(verify, job.project);
    const warning = missing ? ` But there is no ${missing}: unless the run adds it, the job ends as blocked.` : '';
    return `${when} once \`${verify}\` passes.${warning}`;
  }
  if (isReadOnly(job)) return undefined;
  const command = evidentTestCommand(job.project, job.tree.top) ?? 'COMMAND';
  return `on the agent's word. To check it, add --verify "${command}"`;
}

function checkpointOf(job: Job): string {
  const { onFailure } = job.terms;
  const { noSnapshot, git } = job.tree;
  if (noSnapshot)
    return `no snapshot${git ? '' : ' and no checkpoint'}, so the run cannot be undone: ${noSnapshot.replace(/\.$/, '')}. ${WITHOUT_SNAPSHOT}`;
  if (awaitsWorktree(job)) return 'snapshot your checkout, and make the work tree.';
  if (job.branch?.worktree) return 'snapshot its work tree, and commit what is uncommitted there.';
  return commits(job)
    ? `snapshot and commit your uncommitted work; if that fails, ${ON_FAILURE[onFailure]} (--on-failure ${onFailure}).`
    : 'snapshot your work.';
}

function capsOf({ terms, setup, queue }: Job, fuse: Amount | undefined, now: number): string {
  const shared = queue?.budget && formatAmount(queue.budget);
  const caps = [
    terms.until ? `until ${formatClock(terms.until, now)}` : formatSpan(terms.maxRunTime),
    ...terms.budgets.map(formatAmount).filter((cap) => cap !== shared),
    shared && `${shared} for all of the night's tasks`,
    fuse && `the session's budget of ${formatAmount(fuse)}`,
    terms.reserve && `${terms.reserve}% of the window kept`,
    count(terms.maxRetries, 'more limit'),
  ];
  const credits = setup.billing === 'subscription' ? (terms.allowCredits ? ', then credits' : ', never credits') : '';
  return `${caps.filter(Boolean).join(', ')}. Billed to ${PAYERS[setup.billing]}${credits}.`;
}

function some(names: string[]): string {
  return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
}
