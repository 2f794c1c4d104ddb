import { isDeepStrictEqual } from 'node:util';
import { type ClaudeSettings, parseSettings } from '../claude/config/settings-file.ts';
import { besideIn, hookGroups, isOurCommand, statusLineCommand } from './hook-command.ts';
import { removeAt, setAt } from './json-edit.ts';

/** Seconds between redraws of an idle status line, so that a job scheduled by a hook shows up. */
const REFRESH_INTERVAL = 10;

/** Adds our hooks after the user's own. */
export function withHooks(json: string): string {
  return hookGroups().reduce((text, [event, group]) => setAt(text, ['hooks', event, -1], group), json);
}

export function withStatusLine(json: string): string {
  const { statusLine } = parseSettings(json);
  const typed = statusLine ? json : setAt(json, ['statusLine'], { type: 'command' });
  const text = setAt(typed, ['statusLine', 'command'], statusLineCommand(statusLine?.command));
  if (statusLine?.refreshInterval !== undefined) return text;
  return setAt(text, ['statusLine', 'refreshInterval'], REFRESH_INTERVAL);
}

/** Whether the settings hold exactly the hooks of this version, wherever among the user's own. */
export function stateOfHooks({ hooks = {} }: ClaudeSettings): 'current' | 'stale' | 'absent' {
  const found = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap(({ matcher, hooks: handlers }) =>
      handlers
        .filter(({ command }) => isOurCommand(command))
        .map((handler) => [event, { ...(matcher ? { matcher } : {}), hooks: [handler] }]),
    ),
  );
  if (found.length === 0) return 'absent';
  const wanted = hookGroups();
  const complete = wanted.every((entry) => found.some((other) => isDeepStrictEqual(entry, other)));
  return complete && found.length === wanted.length ? 'current' : 'stale';
}

/** `before` tells an empty list of the user's from one that we made. */
export function withoutHooks(json: string, before: ClaudeSettings): string {
  let text = json;
  for (const [event, groups] of Object.entries(parseSettings(json).hooks ?? {})) {
    let left = groups.length;
    for (const [index, group] of [...groups.entries()].reverse()) {
      const ours = [...group.hooks.entries()].filter(([, { command }]) => isOurCommand(command));
      if (ours.length > 0 && ours.length === group.hooks.length) {
        text = removeAt(text, ['hooks', event, index]);
        if (--left === 0 && !before.hooks?.[event]) text = removeAt(text, ['hooks', event]);
      } else for (const [position] of ours.reverse()) text = removeAt(text, ['hooks', event, index, 'hooks', position]);
    }
  }
  const emptied = text !== json && Object.keys(parseSettings(text).hooks ?? {}).length === 0;
  return emptied && !before.hooks ? removeAt(text, ['hooks']) : text;
}

/** `before` tells an interval of the user's from ours. */
export function withoutStatusLine(json: string, before: ClaudeSettings): string {
  const { statusLine } = parseSettings(json);
  if (!statusLine || !isOurCommand(statusLine.command)) return json;
  const beside = besideIn(statusLine.command);
  if (beside === undefined) return removeAt(json, ['statusLine']);
  const text = setAt(json, ['statusLine', 'command'], beside);
  const ours = statusLine.refreshInterval === REFRESH_INTERVAL && before.statusLine?.refreshInterval === undefined;
  return ours ? removeAt(text, ['statusLine', 'refreshInterval']) : text;
}
