import { existsSync } from 'node:fs';
import { subagentsDir } from '../claude/config/folders.ts';
import { agentOf, MAIN, usageFiles } from '../claude/transcript/usage-files.ts';
import { MINUTE } from '../system/clock.ts';
import { changedAt } from '../system/files.ts';
import { cachePath, currentReading, loadReading, saveReading, WORTH_SAVING } from './cache.ts';
import { advance, type Reading } from './reading.ts';

export type RecentTotals = Pick<Reading, 'tally' | 'latest' | 'slots'>;

/** A reading cut down to its newest calls and the files that were written last. */
type Excerpt = Reading & { paths: [name: string, path: string][]; madeAt: number; folderChangedAt: number };

const FILES_WATCHED = 16;
/** A subagent that has written nothing for this long has ended: a shell command gets ten minutes. */
const LONGEST_SILENCE = 15 * MINUTE;
const CALLS_KEPT = 512;
const TRUSTED_FOR = 5 * MINUTE;

/**
 * The session's totals, at a cost that does not grow with it. In a long session they can be off for a few minutes: by
 * the reply of an old subagent that was woken and has called no tool, or by old rows that are written again. So a cap
 * is enforced only on `currentReading`. `agentId` is the subagent that is asking.
 */
export function recentTotals(transcript: string, agentId?: string, now = Date.now()): RecentTotals {
  const path = `${cachePath(transcript)}.excerpt`;
  // Taken before the folder is listed, so that a subagent which starts in between is found next time.
  const folderChangedAt = changedAt(subagentsDir(transcript));
  const saved = existsSync(path) ? loadReading<Excerpt>(path) : undefined;
  const current = saved?.folderChangedAt === folderChangedAt && Math.abs(now - saved.madeAt) < TRUSTED_FOR;
  if (current && (!agentId || saved.paths.some(([name]) => agentOf(name) === agentId))) {
    const bytes = advance(saved, saved.paths);
    if (bytes !== undefined) {
      if (bytes >= WORTH_SAVING) saveReading(path, saved);
      return saved;
    }
  }
  const whole = currentReading(transcript);
  if (whole.ledger.size > CALLS_KEPT) {
    saveReading<Excerpt>(path, { ...excerptOf(whole, transcript, agentId, now), madeAt: now, folderChangedAt });
  }
  return whole;
}

function excerptOf(
  whole: Reading,
  transcript: string,
  agentId: string | undefined,
  now: number,
): Reading & Pick<Excerpt, 'paths'> {
  // The main file and the record of compactions can grow after any silence, with no subagent's hook to say so.
  const always = (name: string): boolean => name === MAIN || ['compaction', agentId].includes(agentOf(name));
  const silence = (name: string): number =>
    always(name) ? -Number.MAX_VALUE : now - (whole.files[name]?.modified ?? now);
  const paths = [...usageFiles(transcript)]
    .filter(([name]) => silence(name) < LONGEST_SILENCE)
    .sort(([a], [b]) => silence(a) - silence(b))
    .slice(0, FILES_WATCHED);
  const files = Object.entries(whole.files).filter(([name]) => paths.some(([watched]) => watched === name));
  return { ...whole, ledger: whole.ledger.newest(CALLS_KEPT), files: Object.fromEntries(files), paths };
}
