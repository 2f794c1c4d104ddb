import * as v from 'valibot';
import { listDir, readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { subagentsDir } from '../config/folders.ts';

const DEEPEST_FOLDER = 4;

export const MAIN = 'main';

/** The files that record a session's model calls, by name: `main`, then paths within its folder of subagents. */
export function usageFiles(transcript: string): Map<string, string> {
  const files = new Map([[MAIN, transcript]]);
  const root = `${subagentsDir(transcript)}/`;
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
  const text = readText(`${subagentsDir(transcript)}/agent-${agent}.meta.json`);
  return parseIfValid(v.object({ description: v.string() }), text)?.description;
}
