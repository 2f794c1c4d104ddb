import { setTimeout as sleep } from 'node:timers/promises';
import type { CommandLine } from '../../claude/command-line/command-line.ts';
import { worktreeAround } from '../../claude/sessions/find-session.ts';
import { readActivity } from '../../claude/transcript/activity.ts';
import type { StruckLimit } from '../../jobs/job.ts';
import { describeLimit } from '../../limits/limit.ts';
import type { Settings } from '../../settings/table.ts';
import { formatMoment } from '../../system/clock.ts';
import { describeHold } from '../../system/keep-awake.ts';
import { oneLine } from '../../system/text.ts';
import type { Exit } from '../child.ts';
import { type Claim, newClaim } from '../claim.ts';
import { planFor } from '../plan.ts';
import type { Program } from '../real-claude.ts';
import { promptedSince } from '../session-watch.ts';
import { type Attempt, attemptPrint } from './attempt.ts';
import { type Output, streamOutput, wholeOutput } from './output.ts';

const LOOK_EVERY = 500;

/** Runs `claude -p`, resuming its session after each limit. stdout gets what one run would have printed. */
export async function wrapPrint(claude: Program, args: string[], line: CommandLine, settings: Settings): Promise<Exit> {
  const claim = newClaim(settings);
  const output = (resumed: boolean): Output => (line.streams ? streamOutput(resumed) : wholeOutput());
  let attempt = await attemptPrint(claude, { args, output: output(false), stdin: 'inherit' });
  for (let resumes = 0; attempt.limit; resumes++) {
    const { limit, transcript } = attempt;
    const sessionId = line.kept ? attempt.sessionId : undefined;
    if (!sessionId) say(`not resuming after the ${describeLimit(limit)}: there is no saved session.`);
    if (!sessionId || !(await waitOut({ ...attempt, limit }, resumes, claim, settings))) break;
    // The flag would make a second worktree.
    const cwd = line.worktree && transcript ? worktreeAround(readActivity(transcript).failure?.cwd) : undefined;
    const resuming = [...line.setting, '--resume', sessionId, '--', settings.resumeText];
    attempt = await attemptPrint(claude, { args: resuming, output: output(true), stdin: 'ignore', cwd });
  }
  claim.release();
  process.stdout.write(attempt.held);
  return attempt.exit;
}

/** True once it is time to resume; false, with the reason told, if that is not to be. */
async function waitOut(
  { limit, sessionId, transcript }: Attempt & { limit: StruckLimit },
  resumes: number,
  claim: Claim,
  settings: Settings,
): Promise<boolean> {
  const name = describeLimit(limit);
  const told = new Set<string>();
  const tell = (text: string): void => {
    if (!told.has(text)) say(text);
    told.add(text);
  };
  // Short naps and the wall clock, because Node's timers stand still while the machine sleeps.
  for (const since = Date.now(); ; await sleep(LOOK_EVERY)) {
    const plan = planFor(limit, sessionId, resumes, settings, Date.now());
    if (plan.do === 'nothing') {
      if (plan.why) say(`not resuming after the ${name}: ${plan.why}.`);
      return false;
    }
    const action = `session ${sessionId} with "${oneLine(settings.resumeText, 30)}" at ${formatMoment(plan.at, since)}`;
    tell(settings.resumeDryRun ? `dry run: would resume ${action}.` : `hit the ${name}; will resume ${action}.`);
    if (settings.resumeDryRun) return false;
    claim.session(sessionId);
    const hold = claim.awake(plan.at);
    if (hold) tell(describeHold(hold, since));
    if (Date.now() >= plan.at) break;
  }
  if (!transcript || !promptedSince(transcript, limit.at)) return true;
  say('not resuming: the session has gone on elsewhere.');
  return false;
}

function say(text: string): void {
  console.error(`overtime: ${text}`);
}
