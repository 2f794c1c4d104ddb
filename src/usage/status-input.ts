import { existsSync } from 'node:fs';
import { claudeDir, claudeStateFile } from '../claude/config/folders.ts';
import { choosesCloud, KEY_VARIABLES } from '../claude/login/billing.ts';
import { SECOND } from '../system/clock.ts';
import { readText } from '../system/files.ts';

type Figure = { percent: number; resetsAt: number };

/** What Claude Code tells the status line. */
export type StatusInput = {
  sessionId?: string;
  transcript?: string;
  /** The server's figures. None before the first reply, with an API key, and on some subscriptions. */
  windows: { fiveHour?: Figure; sevenDay?: Figure };
  /** Dollars, over all the session's resumes. */
  cost?: number;
  awaitsFirstReply: boolean;
  paysPerToken: boolean;
};

type RawFigure = { used_percentage?: unknown; resets_at?: unknown };
type Raw = {
  session_id?: unknown;
  transcript_path?: unknown;
  rate_limits?: { five_hour?: RawFigure; seven_day?: RawFigure };
  cost?: { total_cost_usd?: unknown };
  context_window?: { current_usage?: unknown };
  fast_mode?: unknown;
  prompt_cache?: { ttl?: unknown };
};

/** A field of an unexpected shape counts as absent. */
export function parseStatusInput(text: string): StatusInput {
  const raw: Raw = JSON.parse(text.trim() || '{}') ?? {};
  const windows = { fiveHour: figure(raw.rate_limits?.five_hour), sevenDay: figure(raw.rate_limits?.seven_day) };
  return {
    sessionId: typeof raw.session_id === 'string' ? raw.session_id : undefined,
    transcript: typeof raw.transcript_path === 'string' ? raw.transcript_path : undefined,
    windows,
    cost: typeof raw.cost?.total_cost_usd === 'number' ? raw.cost.total_cost_usd : undefined,
    // A resume restores the usage, but not the state of the cache. Versions without `fast_mode` never give that.
    awaitsFirstReply: raw.context_window?.current_usage === null || (raw.fast_mode !== undefined && !raw.prompt_cache),
    paysPerToken: !windows.fiveHour && !windows.sevenDay && usesKey(raw.prompt_cache?.ttl),
  };
}

function figure(raw: RawFigure | undefined): Figure | undefined {
  const { used_percentage: percent, resets_at: seconds } = raw ?? {};
  if (typeof percent !== 'number' || typeof seconds !== 'number') return undefined;
  return { percent, resetsAt: seconds * SECOND };
}

/**
 * A key in the environment may have been declined, and one from apiKeyHelper is not there. So the cache is asked too,
 * which a subscription keeps for an hour and a key for five minutes. If the two disagree, a stored login decides.
 */
function usesKey(cacheLifetime: unknown): boolean {
  if (choosesCloud(process.env)) return true;
  const hasKey = KEY_VARIABLES.some((name) => process.env[name]);
  if (cacheLifetime !== (hasKey ? '1h' : '5m')) return hasKey;
  if (existsSync(`${claudeDir()}/.credentials.json`)) return false;
  // On macOS the login itself is in the Keychain.
  return !readText(claudeStateFile())?.includes('"oauthAccount"');
}
