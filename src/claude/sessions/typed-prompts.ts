import { join } from 'node:path';
import * as v from 'valibot';
import { parseIfValid } from '../../system/json.ts';
import { text } from '../../system/lenient.ts';
import { linesBackward } from '../../system/lines.ts';
import { claudeDir } from '../config/folders.ts';

const Typed = v.object({ display: v.string(), timestamp: v.number(), project: v.string(), sessionId: text });
export type Typed = v.InferOutput<typeof Typed>;

/** What the user has typed into any session since then, newest first. */
export function typedSince(since: number): Typed[] {
  const prompts: Typed[] = [];
  for (const line of linesBackward(join(claudeDir(), 'history.jsonl'), ['timestamp"'])) {
    const typed = parseIfValid(Typed, line);
    if (typed && typed.timestamp < since) break;
    if (typed) prompts.push(typed);
  }
  return prompts;
}
