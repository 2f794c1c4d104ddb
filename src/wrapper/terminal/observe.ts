import { statSync } from 'node:fs';
import type { OpenSession } from '../../claude/sessions/registry.ts';
import { type Standing, sessionWatch, standingIn, transcriptOf } from '../session-watch.ts';
import { bannerWatch } from './banner-watch.ts';
import type { View } from './screen.ts';
import type { Terminal } from './typist.ts';

export type Observation = { session?: OpenSession; transcript?: string; standing?: Standing };

/** Returns a function that looks at the wrapped session. It reads a transcript or the screen only if that has changed. */
export function observer(seat: Terminal): (typedAt: number) => Promise<Observation> {
  const currentSession = sessionWatch(seat.pid, seat.startedAt);
  const inBanner = bannerWatch();
  let last: Observation = {};
  let lastRead: View | string | undefined;
  let lookedAt = seat.startedAt;
  let openedAt = seat.startedAt;

  return async (typedAt) => {
    const now = Date.now();
    // The registry is rewritten in place, so a read may find nothing.
    const session = currentSession() ?? last.session;
    const same = session?.id === last.session?.id;
    if (!same && last.session) openedAt = lookedAt;
    lookedAt = now;
    const known =
      same && last.transcript && statSync(last.transcript, { throwIfNoEntry: false }) ? last.transcript : undefined;
    const stirred = !same || session?.doing !== last.session?.doing;
    const transcript = known ?? (session && transcriptOf(session, stirred));

    let { standing } = last;
    if (session?.doing === 'busy' && !standing) {
      // Nothing can be typed before the turn ends, and its rows may be large.
    } else if (transcript) {
      const version = `${transcript}:${statSync(transcript).size}`;
      if (version !== lastRead) standing = standingIn(transcript, now);
      lastRead = version;
    } else {
      const view = await seat.view();
      if (view !== lastRead) standing = inBanner(view.rows, Math.max(seat.enterAt, typedAt), now);
      lastRead = view;
    }
    // A limit from before the session was opened here, or that a script met in it, is not this terminal's.
    if (standing && (standing.limit.at < openedAt || standing.scripted)) standing = undefined;
    last = { session, transcript, standing };
    return last;
  };
}
