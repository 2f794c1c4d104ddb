import { randomUUID } from 'node:crypto';
import { confineRun, sandboxPaths } from '../confine/confine.ts';
import { keepToolSettings } from '../confine/folders.ts';
import { removeSandboxLeftovers, sandboxGitEnv } from '../git/sandbox.ts';
import { pushBlockEnv } from '../guard/push-block.ts';
import type { Ending } from '../jobs/decide/after-attempt.ts';
import { deadlineReached, reserveReached } from '../jobs/decide/caps.ts';
import { readEvents, readRefusals, recordEvent } from '../jobs/events.ts';
import { isEmpowered, type Run, type StartedJob } from '../jobs/job.ts';
import { logEvent, writeLog } from '../jobs/log.ts';
import { dropUnchangedOriginals } from '../jobs/originals.ts';
import { meter } from '../meter/meter.ts';
import { learnProject } from '../secrets/learn.ts';
import { redact, redactRecord } from '../secrets/redact.ts';
import { jobDir, jobFile } from '../state/paths.ts';
import { DAY } from '../system/clock.ts';
import { writeAtomic } from '../system/files.ts';
import { clip } from '../system/text.ts';
import { fingerprintOf } from '../undo/added.ts';
import type { Doings } from '../undo/theirs.ts';
import { recordWindows } from '../usage/windows.ts';
import { allowanceOf } from './allowance.ts';
import { describeLoss } from './briefing/lost-secrets.ts';
import { readResumeNote, removeRunFiles, showRules } from './briefing/project-files.ts';
import { promptFor, readSignOff } from './briefing/prompt.ts';
import { rulesFor } from './briefing/rules.ts';
import type { Environment } from './environment.ts';
import { runHalt } from './halt.ts';
import { endingOf, limitEnding } from './judge/ending.ts';
import { type Attempted, judge } from './judge/judge.ts';
import { runArguments, runSettings } from './permissions.ts';
import { hasAnswered } from './supervise/awaited.ts';
import { denialRecorder } from './supervise/denials.ts';
import { recordKilled, unlessKilled } from './supervise/killed.ts';
import type { StreamState } from './supervise/stream-state.ts';
import { supervise } from './supervise/supervise.ts';

/**
 * Runs the job's session once, under permissions that last no longer. `pause` is why the last attempt stopped, and
 * `interrupted` is polled throughout.
 */
export async function attempt(
  job: StartedJob,
  env: Environment,
  pause: string | undefined,
  interrupted: () => Ending | undefined,
  doings: Doings,
): Promise<Attempted & { changed: boolean }> {
  const { id, tree, terms } = job;
  const nonce = randomUUID();
  const before = await fingerprintOf(job, env);
  const meteredBefore = meter(job.run.session.transcript);
  const allowance = allowanceOf(job, meteredBefore);
  const loss = describeLoss(job, env);
  if (loss) warnOnce(id, loss);
  let reported = '';
  try {
    keepToolSettings(job, env);
    const confinement = await confineRun(job, env);
    const recordDenials = denialRecorder(id, confinement?.explain);
    const pinned = await writeRunFiles(job, env, nonce, confinement?.env);
    const supervised = await supervise({
      jobId: id,
      file: job.setup.claude,
      args: runArguments(job, allowance?.dollars),
      cwd: job.project,
      // Claude Code would otherwise stop waiting for a long background subagent.
      env: { CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS: '0', ...env, ...confinement?.env },
      prompt: promptFor(job, pause, readResumeNote(tree.top, (job.limit?.at ?? job.createdAt) - DAY / 2), loss),
      nonce,
      timeouts: terms,
      doings,
      onStderr: (text) => writeLog(id, { type: 'stderr', text }),
      onEvent(event, { windows }) {
        logEvent(job, event);
        // A halt denies whatever call comes next.
        if (event.type !== 'result' || !runHalt(id)) recordDenials(event);
        if (event.subtype === 'init') noteLostAutoMode(job, event.permissionMode);
        if (event.type !== 'rate_limit_event' || JSON.stringify(windows) === reported) return;
        reported = JSON.stringify(windows);
        recordWindows(windows, Date.now());
        recordEvent(id, { type: 'windows', fiveHour: windows.fiveHour?.percent, sevenDay: windows.sevenDay?.percent });
      },
      mustStop: (seen) => interrupted() ?? breach(job, seen, Date.now()),
    });
    const { seen, killed } = supervised;
    learnProject(tree.top);
    recordKilled(id, killed);
    const after = await fingerprintOf(job, env);
    // Without a fingerprint, a call is the only sign of a change.
    const changed = before === undefined ? seen.toolCalls > readRefusals(id).length : before !== after;
    const halt = runHalt(id) ?? (seen.result?.subtype === 'error_max_budget_usd' ? allowance?.spent() : undefined);
    const unloggedUsd = Math.max(0, seen.usd - (meter(job.run.session.transcript).usd - meteredBefore.usd));
    const { signOff, rest } = readSignOff(redact(seen.lastText));
    const run: Run = {
      ...job.run,
      unloggedUsd: (job.run.unloggedUsd ?? 0) + unloggedUsd,
      lostSecrets: loss ?? job.run.lostSecrets,
      lastMessage: seen.lastText ? clip(rest, 8000) : job.run.lastMessage,
      question: signOff?.says === 'blocked' ? signOff.detail || clip(rest, 1000) : undefined,
    };
    const said = unlessKilled(endingOf(redactRecord(supervised), { halt, changed, now: Date.now() }), killed);
    const stopsVerify = (): Ending | undefined => interrupted() ?? halted(deadlineReached(job, Date.now()));
    const context = { env: { ...env, ...pinned }, changed, after, doings, mustStop: stopsVerify };
    return { ...(await judge({ ...job, run }, said, context)), changed };
  } finally {
    removeRunFiles(id);
    dropUnchangedOriginals(id);
    if (terms.sandbox) await removeSandboxLeftovers(job.project, env);
  }
}

/** Returns the variables that they pin. */
async function writeRunFiles(
  job: StartedJob,
  env: Environment,
  nonce: string,
  confining?: Environment,
): Promise<Environment> {
  const { project, terms } = job;
  const noPush = await pushBlockEnv(project, env);
  const pinned = {
    ...noPush,
    ...(terms.sandbox && (await sandboxGitEnv(project, jobDir(job.id), { ...env, ...noPush }))),
    OVERTIME_JOB: job.id,
    OVERTIME_NONCE: nonce,
    OVERTIME_PID: String(process.pid),
  };
  const settings = runSettings(
    job,
    { ...pinned, ...confining },
    terms.sandbox ? await sandboxPaths(job, env) : undefined,
  );
  const rules = redact(rulesFor(job));
  writeAtomic(jobFile(job.id, 'rules.md'), rules);
  showRules(job.id, job.tree.top, rules);
  writeAtomic(jobFile(job.id, 'permissions.json'), JSON.stringify(settings, null, 2));
  return pinned;
}

/** The caps and billing rules that the stream and the clock reveal. The budget is the hooks' to watch. */
function breach(job: StartedJob, seen: StreamState, now: number): Ending | undefined {
  const subscription = job.setup.billing === 'subscription';
  if (subscription && seen.keySource && seen.keySource !== 'none') {
    return {
      how: 'blocked',
      why: `Claude Code turned to an API key (${seen.keySource}), but the session is on a subscription.`,
    };
  }
  // A run that has given its answer is left to finish.
  if (hasAnswered(seen)) return undefined;
  if (subscription && seen.credits && !job.terms.allowCredits) {
    return limitEnding(seen.credits, now, 'replies had begun to cost credits, past the');
  }
  return halted(runHalt(job.id) ?? deadlineReached(job, now) ?? reserveReached(job, seen.windows));
}

function halted(cap: string | undefined): Ending | undefined {
  return cap ? { how: 'halted', why: cap } : undefined;
}

function noteLostAutoMode(job: StartedJob, mode: string | undefined): void {
  if (job.setup.permissionMode !== 'auto' || mode === 'auto') return;
  const instead = isEmpowered(job) ? 'the guard alone checked its commands' : 'whatever would prompt was denied';
  warnOnce(job.id, `Auto mode was unavailable, so ${instead}.`);
}

function warnOnce(id: string, text: string): void {
  if (!readEvents(id).some((event) => event.type === 'warning' && event.text === text))
    recordEvent(id, { type: 'warning', text });
}
