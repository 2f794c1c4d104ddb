import * as v from 'valibot';
import { changedAt, listDir, readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { linesBackward } from '../../system/lines.ts';
import { subagentsDir } from '../config/folders.ts';
import { type HookInput, isWakeUp } from '../hooks/payloads.ts';
import { textOf } from './rows.ts';

const CUT_OFF = 'Agent terminated early due to an API error:';

/**
 * The error that ended a subagent, from the hook that tells its parent. Only the place where Claude Code puts an error
 * is read, since a result may well talk about limits.
 */
export function subagentFailure({ prompt, error, tool_response }: HookInput): string | undefined {
  if (isWakeUp(prompt)) {
    const head = prompt?.slice(0, 8000).split('<result>')[0] ?? '';
    const summary = head.includes('<status>failed</status>') ? /<summary>([^<]*)/.exec(head)?.[1] : undefined;
    return summary?.slice(Math.max(0, summary.indexOf(CUT_OFF)));
  }
  if (error) return error;
  const { content } = (tool_response ?? {}) as { content?: unknown };
  const first = textOf(Array.isArray(content) ? content.slice(0, 1) : (content ?? tool_response));
  return first.startsWith(CUT_OFF) ? first.split('\n')[0] : undefined;
}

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
