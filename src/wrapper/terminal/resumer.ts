import { announce } from '../../jobs/announce.ts';
import type { StruckLimit } from '../../jobs/job.ts';
import { describeLimit } from '../../limits/limit.ts';
import type { Settings } from '../../settings/table.ts';
import { formatClock, formatMoment, MINUTE, SECOND } from '../../system/clock.ts';
import { oneLine } from '../../system/text.ts';
import { newClaim } from '../claim.ts';
import { type Plan, planFor } from '../plan.ts';
import { promptedSince } from '../session-watch.ts';
import { type Observation, observer } from './observe.ts';
import { type Terminal, typeResume } from './typist.ts';

/** `look` does whatever is due, and returns what the user should be told now. */
type Resumer = { look(): Promise<string | undefined>; close(): void };

/** A key that was just pressed may not be on the screen yet. */
const HANDS_OFF = SECOND;
/** The registry may call a session idle for a moment after its prompt is in the transcript. */
const REPORT_LAG = 2 * SECOND;

export function newResumer(seat: Terminal, settings: Settings): Resumer {
  const observe = observer(seat);
  const claim = newClaim(settings);
  const quoted = `"${oneLine(settings.resumeText, 30)}"`;
  /** Each limit gets one try. */
  let tried: { limitAt: number; failure?: string } | undefined;
  let typedAt = 0;
  let resumes = 0;

  const planOf = ({ session, standing }: Observation): Plan => {
    if (!standing || standing.answered) return { do: 'nothing' };
    if (standing.declined) return { do: 'nothing', why: 'you cancelled the wait' };
    if (tried?.limitAt === standing.limit.at) return { do: 'nothing', why: tried.failure };
    if (seat.enterAt > typedAt) resumes = 0;
    return planFor(standing.limit, session?.id, resumes, settings, Date.now());
  };

  const resume = async ({ session, transcript }: Observation, limit: StruckLimit): Promise<void> => {
    const failure = await typeResume(seat, {
      text: settings.resumeText,
      blind: !session && seat.keyAt < limit.at,
      async wanted() {
        const sight = await observe(typedAt);
        return planOf(sight).do === 'resume' && sight.standing?.limit.at === limit.at && isIdle(sight);
      },
      async began(sentAt) {
        typedAt = sentAt;
        if (!transcript) return seat.outputAt > sentAt;
        return (await observe(typedAt)).session?.doing === 'busy' || promptedSince(transcript, limit.at);
      },
    });
    tried = { limitAt: limit.at, failure };
    resumes += 1;
    const news = `The ${describeLimit(limit)} has lifted`;
    if (!failure) void announce('resumed', process.cwd(), `${news}, and ${quoted} was typed in its terminal.`);
    else if (seat.keyAt < Date.now() - MINUTE) void announce('needs-you', process.cwd(), `${news}, but ${failure}.`);
  };

  return {
    close: claim.release,
    async look() {
      const sight = await observe(typedAt);
      const plan = planOf(sight);
      const now = Date.now();
      if (plan.do === 'nothing' || !sight.standing) {
        claim.session(undefined);
        // A machine whose idle time ran out hours ago would fall asleep in the middle of the resumed turn.
        const working = sight.session ? sight.session.doing === 'busy' : now - seat.outputAt < MINUTE;
        claim.awake(typedAt > seat.keyAt && (working || now - typedAt < REPORT_LAG) ? typedAt : undefined);
        return plan.do === 'nothing' && plan.why ? `not resuming: ${plan.why}` : undefined;
      }
      const when = plan.at - now < MINUTE ? formatMoment(plan.at, now) : formatClock(plan.at, now);
      if (settings.resumeDryRun)
        return `dry run: would ${now < plan.at ? 'type' : 'have typed'} ${quoted} at ${formatClock(plan.at, now)}`;

      claim.session(sight.session?.id);
      const hold = claim.awake(plan.at);
      if (now < plan.at || now - seat.keyAt < HANDS_OFF || !isIdle(sight)) {
        return `will type ${quoted} at ${when}${hold ? ` · ${hold.held ? 'held awake, if the lid stays open' : 'not held awake'}` : ''}`;
      }
      await resume(sight, sight.standing.limit);
      return undefined;
    },
  };
}

function isIdle({ session }: Observation): boolean {
  return !session || session.doing === 'idle';
}
