import { subjectOf } from '../../claude/hooks/tools.ts';
import { blocksOf, type StreamEvent } from '../../claude/stream/stream.ts';
import { textOf } from '../../claude/transcript/rows.ts';
import type { Confinement } from '../../confine/confine.ts';
import { recallSecrets } from '../../jobs/blanking.ts';
import { type Refusal, type Refuser, readRefusals, recordEvent } from '../../jobs/events.ts';
import { redact } from '../../secrets/redact.ts';
import { clip } from '../../system/text.ts';

type Call = Pick<Refusal, 'tool' | 'input'>;

export function recordRefusal(id: string, refusal: Omit<Refusal, 'at' | 'type'>): void {
  const { input, reason } = refusal;
  recallSecrets(id);
  recordEvent(id, { type: 'refusal', ...refusal, input: shown(input), reason: shown(reason) });
}

/** Records the calls that Claude Code itself or the confinement denies, as they happen. The guard records its own. */
export function denialRecorder(id: string, explain?: Confinement['explain']): (event: StreamEvent) => void {
  const pending = new Map<string | undefined, Call>();
  const record = (callId: string | undefined, by: Refuser, reason: string): void => {
    const call = pending.get(callId);
    if (call) recordRefusal(id, { ...call, by, reason });
    pending.delete(callId);
  };
  const isOnRecord = ({ tool, input }: Call): boolean =>
    readRefusals(id).some((known) => known.tool === tool && known.input === shown(input));

  return (event) => {
    for (const block of blocksOf(event)) {
      if (block.type === 'tool_use') pending.set(block.id, { tool: block.name ?? '', input: subjectOf(block.input) });
      if (block.type !== 'tool_result') continue;
      const barred =
        pending.get(block.tool_use_id)?.tool === 'Bash' && explain?.(textOf(block.content), !!block.is_error);
      if (barred) record(block.tool_use_id, 'confinement', barred);
      else if (!block.is_error) pending.delete(block.tool_use_id);
    }
    if (event.subtype === 'permission_denied' && event.decision_reason_type !== 'hook') {
      record(event.tool_use_id, ...causeOf(event));
    }
    // Some denials have no event of their own. The guard's are in this list too.
    for (const { tool_use_id: callId } of event.permission_denials ?? []) {
      const call = pending.get(callId);
      if (call && !isOnRecord(call)) record(callId, 'rule', "Claude Code's permissions did not allow it.");
    }
  };
}

function causeOf({ decision_reason_type: type, decision_reason: reason = '' }: StreamEvent): [Refuser, string] {
  if (type === 'asyncAgent') return ['approval', 'It needed your approval.'];
  if (type !== 'classifier') return ['rule', reason || "Claude Code's permissions did not allow it."];
  return /unavailable/i.test(reason) ? ['no-check', "Auto mode's check did not answer."] : ['auto-mode', reason];
}

function shown(text: string): string {
  return clip(redact(text), 500);
}
