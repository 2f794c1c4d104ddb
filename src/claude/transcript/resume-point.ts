import { appendLine } from '../../system/files.ts';
import type { Session } from '../sessions/session.ts';
import { isReply, isScripted, rowsBackward } from './rows.ts';

/**
 * Makes the next resume follow the turns of the last `claude -p`. A terminal that loaded the session before those were
 * written names its own, older turn as the newest when it exits.
 */
export function pointAtScriptedTurns({ id, transcript }: Session): void {
  for (const row of rowsBackward(transcript, ['type":"assistant"'])) {
    if (!isReply(row)) continue;
    if (isScripted(row))
      appendLine(transcript, JSON.stringify({ type: 'last-prompt', leafUuid: row.uuid, sessionId: id }));
    return;
  }
}
