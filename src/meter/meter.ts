import { agentOf, usageFiles } from '../claude/transcript/usage-files.ts';
import { surveySettings } from '../settings/load.ts';
import { currentReading } from './cache.ts';
import { hasPrice, modelOf, type Prices, type Totals, totalOf } from './prices.ts';
import { advance, emptyReading } from './reading.ts';
import { recentTotals } from './recent.ts';
import { addTo, type Tally } from './tally.ts';

type ByModel = Totals & {
  byModel: Record<string, Totals>;
  /** Models with no known price, which count like the dearest one. */
  unknownModels: string[];
};

export type Spend = ByModel & {
  /** By `main`, `compaction` or a subagent's id. */
  byAgent: Record<string, Totals>;
  /** Claude Code's own total at its last exit. Unlike `usd` it has the requests that no transcript lists. */
  usdAtExit?: number;
};

export type SpendOverTime = ByModel & {
  /** Running totals in order of time, in at most 200 points. */
  series: { at: number; tokens: number; usd: number }[];
};

const MOST_POINTS = 200;

/** All that a session has spent, subagents and compaction included. Nothing, if it has no transcript yet. */
export function meter(transcript: string): Spend {
  const { prices } = surveySettings().settings;
  const { tally, files, totalAtExit } = currentReading(transcript);
  return {
    ...byModel(tally, prices),
    usdAtExit: totalAtExit,
    // Priced on demand: most callers want the total alone, and a long session has hundreds of subagents.
    get byAgent(): Record<string, Totals> {
      const parts = Object.entries(files).map(([name, file]): Part => [agentOf(name), file.tally]);
      return totalsBy(parts, prices);
    },
  };
}

/** The total for a hook that runs at every step. See `glance` for how it may differ from `meter`'s. */
export function quickTotal(transcript: string, agentId: string | undefined): Totals {
  return totalOf(recentTotals(transcript, agentId).tally, surveySettings().settings.prices);
}

/** What was spent from one moment to another, both included. Reads the whole session. */
export function spendBetween(transcript: string, from: number, to: number): SpendOverTime {
  const { prices } = surveySettings().settings;
  const calls: Call[] = [];
  advance(emptyReading(), usageFiles(transcript), (at, rate, counts) => {
    if (at >= from && at <= to) calls.push({ at, rate, counts });
  });
  calls.sort((a, b) => a.at - b.at);

  const tally: Tally = {};
  const series: SpendOverTime['series'] = [];
  const stride = Math.ceil(calls.length / MOST_POINTS);
  calls.forEach(({ at, rate, counts }, index) => {
    addTo(tally, rate, counts);
    if ((calls.length - 1 - index) % stride) return;
    const { tokens, usd } = totalOf(tally, prices);
    series.push({ at, tokens, usd });
  });
  return { ...byModel(tally, prices), series };
}

type Call = { at: number; rate: string; counts: Tally[string] };
type Part = [group: string, tally: Tally];

function byModel(tally: Tally, prices: Prices): ByModel {
  const parts = Object.entries(tally).map(([rate, counts]): Part => [modelOf(rate), { [rate]: counts }]);
  const models = totalsBy(parts, prices);
  const unknownModels = Object.keys(models).filter((model) => !hasPrice(model, prices));
  return { ...totalOf(tally, prices), byModel: models, unknownModels };
}

function totalsBy(parts: Part[], prices: Prices): Record<string, Totals> {
  const groups = new Map<string, Tally>();
  for (const [group, tally] of parts) {
    for (const [rate, counts] of Object.entries(tally)) {
      const sum = groups.get(group) ?? {};
      addTo(sum, rate, counts);
      groups.set(group, sum);
    }
  }
  return Object.fromEntries([...groups].map(([group, tally]) => [group, totalOf(tally, prices)]));
}
