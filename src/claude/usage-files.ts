import * as v from 'valibot';
import { MINUTE } from '../system/clock.ts';
import { changedAt, listDir, readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { sideDir } from './folders.ts';

const DEEPEST_FOLDER = 4;

export const MAIN = 'main';
/** A subagent that has written nothing for this long has ended: a shell command gets ten minutes. */
export const LONGEST_SILENCE = 15 * MINUTE;

/** The files that record a session's model calls, by name: `main`, then paths within its folder of subagents. */
export function usageFiles(transcript: string): Map<string, string> {
  const files = new Map([[MAIN, transcript]]);
  const root = `${sideDir(transcript)}/subagents/`;
  const walk = (folder: string, depth: number): void => {
    for (const entry of listDir(root + folder)) {
      const name = folder + entry;
      if (entry.endsWith('.jsonl') || entry.endsWith('.jsonl.record')) files.set(name, root + name);
      else if (!entry.endsWith('.json') && depth < DEEPEST_FOLDER) walk(`${name}/`, depth + 1);
    }
  };
  walk('', 0);
  return files;
}

/** Whose calls a file holds: `main`, a subagent's id, or `compaction`. */
export function agentOf(name: string): string {
  if (name.endsWith('.record')) return 'compaction';
  return name.slice(name.lastIndexOf('/') + 1).replace(/^agent-|\.jsonl$/g, '');
}

/** What a subagent was asked to do, in the few words that its parent gave. */
export function agentTask(transcript: string, agent: string): string | undefined {
  const text = readText(`${sideDir(transcript)}/subagents/agent-${agent}.meta.json`);
  return parseIfValid(v.object({ description: v.string() }), text)?.description;
}

export function hasRunningSubagent(transcript: string, now: number): boolean {
  return [...usageFiles(transcript)].some(([name, path]) => {
    if (name === MAIN || agentOf(name) === 'compaction' || now - changedAt(path) > LONGEST_SILENCE) return false;
    const meta = v.object({ requestShape: v.optional(v.string()), finished: v.optional(v.boolean()) });
    const { requestShape, finished } = parseIfValid(meta, readText(`${sideDir(path)}.meta.json`)) ?? {};
    return requestShape === 'background' && !finished;
  });
}
