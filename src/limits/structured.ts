import * as v from 'valibot';
import { SECOND } from '../system/clock.ts';
import { flag, lenient, text } from '../system/lenient.ts';
import { limitInBanner } from './banner.ts';
import type { Limit } from './limit.ts';
import { resetIn } from './reset.ts';
import { normalize } from './screen.ts';

const Quota = lenient(
  v.object({
    status: text,
    resetsAt: lenient(v.pipe(v.number(), v.minValue(1), v.maxValue(1e13))),
    rateLimitType: text,
    isUsingOverage: flag,
    overageStatus: text,
    overageDisabledReason: text,
    rateLimitGraceActive: flag,
  }),
);
const Params = lenient(v.object({ rate_limit_info: Quota, limit_kind: text }));

/** The transcript spells its fields in camel case, the stream in snake case. */
const Row = v.object({
  type: text,
  hook_event_name: text,
  timestamp: text,
  written_at: text,
  error: text,
  isApiErrorMessage: flag,
  is_api_error_message: flag,
  is_error: flag,
  apiError: text,
  api_error: text,
  api_error_status: lenient(v.number()),
  apiErrorParams: Params,
  api_error_params: Params,
  quotaLimits: Quota,
  rate_limit_info: Quota,
  usageLimitNote: text,
  result: text,
  last_assistant_message: text,
  message: lenient(v.object({ content: v.union([v.string(), v.array(v.object({ text }))]) })),
});
type Row = v.InferOutput<typeof Row>;

/** The limit that one transcript row, stream event or StopFailure payload reports. What a model wrote never counts. */
export function limitInRecord(record: unknown, now: number, zone?: string): Limit | undefined {
  if (!mayReportLimit(record)) return undefined;
  const row = v.parse(Row, record);
  if (row.type === 'rate_limit_event') {
    const quota = row.rate_limit_info;
    return quota?.status === 'rejected' && !quota.isUsingOverage
      ? (fromQuota(quota) ?? { kind: 'backoff' })
      : undefined;
  }
  const params = row.apiErrorParams ?? row.api_error_params;
  const exact = fromQuota(row.quotaLimits ?? params?.rate_limit_info);
  if (exact?.resetsAt) return exact;

  const message = normalize(messageOf(row).slice(0, 2000));
  const written = Date.parse(row.timestamp ?? row.written_at ?? '') || now;
  const worded = limitInBanner([message], written, zone);
  if (worded && worded.kind !== 'backoff') return worded;
  if (exact || params?.limit_kind || (row.apiError ?? row.api_error) === 'usage_limit_reached') {
    const kind = exact?.kind ?? namedKind(params?.limit_kind ?? 'usage');
    const resetsAt = resetIn(message, { now: written, zone, grace: 60 * SECOND });
    return resetsAt === undefined ? { kind } : { kind, resetsAt };
  }
  return worded ?? (row.error === 'rate_limit' || row.api_error_status === 429 ? { kind: 'backoff' } : undefined);
}

/**
 * The limit that a stream event or transcript row says the turn is being wound down for. Such a turn ends as a success, with work left.
 * Credits that would pay for the overflow mean that nothing is cut short.
 */
export function windDownInRecord(record: unknown): Limit | undefined {
  // The transcript's note names neither the window nor its reset.
  if ((record as Partial<Row> | undefined)?.usageLimitNote === 'wrap_up') return { kind: 'session' };
  const quota = mayReportLimit(record) ? v.parse(Row, record).rate_limit_info : undefined;
  if (!quota?.rateLimitGraceActive || quota.overageStatus?.startsWith('allowed')) return undefined;
  return fromQuota({ ...quota, status: 'rejected' }) ?? { kind: 'session' };
}

/** The reset that a rejected request's headers gave. Under a spend cap it is a window's, though none is named. */
export function statedReset(record: unknown): number | undefined {
  const quota = mayReportLimit(record) ? v.parse(Row, record).quotaLimits : undefined;
  return quota && fromQuota({ ...quota, rateLimitType: undefined })?.resetsAt;
}

/** Nearly every row fails this, so it comes before any parsing. */
function mayReportLimit(record: unknown): boolean {
  const row = (record ?? {}) as Partial<Row>;
  if (row.type === 'assistant') return Boolean(row.isApiErrorMessage || row.is_api_error_message || row.error);
  if (row.type === 'result') return row.is_error === true;
  return row.type === 'rate_limit_event' || row.hook_event_name === 'StopFailure';
}

/** Plain throttling is rejected too, but names neither a window nor a reset. */
function fromQuota(quota: Row['quotaLimits']): Limit | undefined {
  const { status, rateLimitType: window, resetsAt } = quota ?? {};
  if (status !== 'rejected' || !(window || resetsAt)) return undefined;
  const kind = windowKind(window ?? 'five_hour');
  // Claude Code prints no reset for a spend cap either: the one in the record is not the cap's.
  if (!resetsAt || (kind === 'spend' && quota?.overageDisabledReason !== 'out_of_credits')) return { kind };
  return { kind, resetsAt: resetsAt < 1e11 ? resetsAt * SECOND : resetsAt };
}

function windowKind(window: string): Limit['kind'] {
  if (window === 'overage') return 'spend';
  if (window === 'seven_day') return 'weekly';
  return window.startsWith('seven_day_') ? 'model' : 'session';
}

/** Every other `limit_kind` is about money: a cap, an empty balance, a seat without usage. */
function namedKind(name: string): Limit['kind'] {
  if (name === 'usage') return 'session';
  return name === 'session' || name === 'weekly' || name === 'model' ? name : 'spend';
}

function messageOf({ result, last_assistant_message, message }: Row): string {
  const content = result ?? last_assistant_message ?? message?.content ?? '';
  return typeof content === 'string' ? content : content.map((block) => block.text ?? '').join(' ');
}
