import { followCommands, type RunningCommands } from '../../claude/stream/running-commands.ts';
import { blocksOf, type StreamEvent } from '../../claude/stream/stream.ts';
import { textOf } from '../../claude/transcript/rows.ts';
import type { Limit } from '../../limits/limit.ts';
import { limitInRecord, windDownInRecord } from '../../limits/structured.ts';
import { SECOND } from '../../system/clock.ts';
import type { Windows } from '../../usage/windows.ts';

/** What the stream of one attempt has shown so far. */
export type StreamState = {
  /** The newest result, until another turn begins. */
  result?: StreamEvent;
  /** The API error that the main agent stands at. */
  apiError?: { name: string; limit?: Limit };
  /** The main agent's last words. */
  lastText: string;
  /** By Claude Code's own count, up to its last result. */
  usd: number;
  toolCalls: number;
  backgroundAgents: number;
  commands: RunningCommands;
  windows: Windows;
  /** The limit ahead of which Claude Code has told the model to wrap up. */
  woundDown?: Limit;
  /** A reply was paid from credits; the window that ran out resets then. */
  credits?: Limit;
  keySource?: string;
};

export function newStreamState(): StreamState {
  return {
    lastText: '',
    usd: 0,
    toolCalls: 0,
    backgroundAgents: 0,
    commands: { byTask: new Map(), calls: new Map(), detached: new Set() },
    windows: {},
  };
}

export function applyEvent(seen: StreamState, event: StreamEvent, now: number): void {
  followCommands(seen.commands, event);
  if (event.type === 'result') {
    seen.result = event;
    for (const { costUSD } of Object.values(event.model_usage_since_last_result ?? {})) seen.usd += costUSD;
  } else if (event.type === 'assistant') onAssistant(seen, event, now);
  else if (event.type === 'rate_limit_event') onUsage(seen, event, now);
  else if (event.subtype === 'init') Object.assign(seen, { result: undefined, keySource: event.apiKeySource });
  else if (event.subtype === 'background_tasks_changed') {
    seen.backgroundAgents = event.tasks?.filter((task) => /agent|workflow/.test(task.task_type ?? '')).length ?? 0;
  }
  // Each usage event is the whole truth, so a later one withdraws the wind-down.
  seen.woundDown = windDownInRecord(event) ?? (event.type === 'rate_limit_event' ? undefined : seen.woundDown);
}

function onAssistant(seen: StreamState, event: StreamEvent, now: number): void {
  const blocks = blocksOf(event);
  seen.toolCalls += blocks.filter((block) => block.type === 'tool_use').length;
  if (event.parent_tool_use_id) return;
  seen.result = undefined;
  seen.apiError = event.error ? { name: event.error, limit: limitInRecord(event, now) } : undefined;
  if (!event.error && event.message?.model !== '<synthetic>') seen.lastText = textOf(blocks).trim() || seen.lastText;
}

function onUsage(seen: StreamState, event: StreamEvent, now: number): void {
  const info = event.rate_limit_info;
  const { five_hour, seven_day } = info?.unifiedWindows ?? {};
  const convert = (window: typeof five_hour): Windows['fiveHour'] =>
    window && { percent: Math.round(window.utilization * 1000) / 10, resetsAt: window.resetsAt * SECOND };
  seen.windows = {
    fiveHour: convert(five_hour) ?? seen.windows.fiveHour,
    sevenDay: convert(seven_day) ?? seen.windows.sevenDay,
  };
  if (!info?.isUsingOverage) return;
  const unpaid = { ...event, rate_limit_info: { ...info, status: 'rejected', isUsingOverage: false } };
  const limit = limitInRecord(unpaid, now);
  seen.credits = limit && limit.kind !== 'backoff' ? limit : { kind: 'session' };
}
