import * as v from 'valibot';
import { changedAt, listDir, readText } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';
import { linesBackward } from '../system/lines.ts';
import { subagentsDir } from './folders.ts';

const META = '.meta.json';

/** Whether a subagent that was at work after `since` still is. One that is killed or interrupted is never `finished`. */
export function hasRunningSubagent(transcript: string, since: number): boolean {
  const folder = subagentsDir(transcript);
  return listDir(folder).some((name) => {
    const [meta, rows] = [`${folder}/${name}`, `${folder}/${name.replace(META, '.jsonl')}`];
    if (!name.endsWith(META) || Math.max(changedAt(meta), changedAt(rows)) < since) return false;
    if (parseIfValid(v.object({ finished: v.literal(true) }), readText(meta))) return false;
    const [last] = linesBackward(rows, ['"type":"user"', '"type":"assistant"']);
    return !last?.includes('"text":"[Request interrupted');
  });
}
