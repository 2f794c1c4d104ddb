import { READ_ONLY_TOOLS, subjectOf } from '../../claude/hooks/tools.ts';
import { blocksOf, type StreamEvent } from '../../claude/stream/stream.ts';
import { SECOND } from '../../system/clock.ts';
import { type Doings, wordsIn } from '../../undo/theirs.ts';
import type { StreamState } from './stream-state.ts';

/** For hooks and file watchers that follow a call, and for events that are read late. */
const MARGIN = 2 * SECOND;

/**
 * Returns a listener that fills `doings`. A lull runs from a call's result to the model's next words, and needs all
 * other calls to be over too. `hasDetached` tells whether a process has got away from Claude Code.
 */
export function lullRecorder(
  { lulls, words }: Doings,
  hasDetached: () => boolean,
): (event: StreamEvent, seen: StreamState, now: number) => void {
  let since: number | undefined;
  return (event, { commands, backgroundAgents }, now) => {
    if (event.type === 'assistant') {
      if (since !== undefined && now - since > 2 * MARGIN) lulls.push({ from: since + MARGIN, to: now - MARGIN });
      for (const { type, name = '', input } of blocksOf(event)) {
        if (type !== 'tool_use') continue;
        since = undefined;
        if (!READ_ONLY_TOOLS.includes(name)) for (const word of wordsIn(subjectOf(input))) words.add(word);
      }
    } else if (event.type === 'user') {
      // A subagent's own calls are in the stream.
      const calling = [...commands.calls.values()].some(({ name }) => name !== 'Agent' && name !== 'Task');
      since = calling || commands.byTask.size > 0 || backgroundAgents > 0 || hasDetached() ? undefined : now;
    } else if (event.type === 'result') since = undefined;
  };
}
