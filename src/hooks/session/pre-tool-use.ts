import { haltReason } from '../../budget/budget.ts';
import { stopAtTool } from '../../claude/hooks/payloads.ts';
import { handoverNotice } from '../shared/handover.ts';
import { respond } from '../shared/respond.ts';

// Started only for a session that is halted or handed over. It stops a turn that was already under way.
respond(({ session_id: id }) => {
  const reason = handoverNotice(id)?.text ?? haltReason(id);
  return reason ? stopAtTool(reason) : undefined;
});
