import { join } from 'node:path';
import { type ParseError, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import * as v from 'valibot';
import { Failure } from '../system/errors.ts';
import { claudeDir } from './folders.ts';
import { besideIn, HOOKS, hookCommand, isOurCommand, type Launcher, statusLineCommand } from './hook-command.ts';
import { removeAt, setAt } from './json-edit.ts';

const notList = <S extends v.GenericSchema>(schema: S) =>
  v.pipe(
    v.unknown(),
    v.check((value) => !Array.isArray(value), 'Expected an object, not a list'),
    schema as v.GenericSchema<unknown, v.InferOutput<S>>,
  );
const Group = v.looseObject({ hooks: v.optional(v.array(v.looseObject({ command: v.optional(v.unknown()) })), []) });
const UserSettings = notList(
  v.looseObject({
    hooks: v.optional(notList(v.record(v.string(), v.array(Group)))),
    statusLine: v.optional(v.looseObject({ command: v.string(), refreshInterval: v.optional(v.number()) })),
    disableAllHooks: v.optional(v.unknown()),
  }),
);
export type UserSettings = v.InferOutput<typeof UserSettings>;

/** Seconds between redraws of an idle status line, so that a job scheduled by a hook shows up. */
const REFRESH_INTERVAL = 10;

export function settingsPath(): string {
  return join(claudeDir(), 'settings.json');
}

/** Refuses what Claude Code would ignore whole, such as a comment or a trailing comma. */
export function parseSettings(text: string): UserSettings {
  const refuse = (problem: string): never => {
    throw new Failure(`Cannot read ${settingsPath()}: ${problem}. Nothing was changed; correct it and try again.`);
  };
  const errors: ParseError[] = [];
  parseTree(text, errors, { disallowComments: true });
  const [error] = errors;
  if (error) refuse(`line ${text.slice(0, error.offset).split('\n').length}: ${describeError(error, text)}`);
  const seen = new Set<string>();
  visit(text, {
    onObjectProperty(key, _offset, _length, line, _column, parent) {
      const path = [...parent(), key];
      const edited = path[0] === 'hooks' || path[0] === 'statusLine';
      if (edited && seen.has(path.join('.'))) refuse(`line ${line + 1}: "${key}" is given twice`);
      seen.add(path.join('.'));
    },
  });
  const result = v.safeParse(UserSettings, JSON.parse(text));
  return result.success
    ? result.output
    : refuse(`${v.getDotPath(result.issues[0]) ?? 'top level'}: ${result.issues[0].message}`);
}

/** The settings with our hooks and status line added after the user's own. */
export function withOurs(clean: string, launcher: Launcher): string {
  let text = clean;
  for (const { event, hook, matcher, timeout } of HOOKS) {
    const group = { matcher, hooks: [{ type: 'command', command: hookCommand(hook, launcher), timeout }] };
    text = setAt(text, ['hooks', event, -1], group);
  }
  const { statusLine } = parseSettings(clean);
  if (!statusLine) text = setAt(text, ['statusLine'], { type: 'command' });
  text = setAt(text, ['statusLine', 'command'], statusLineCommand(launcher, statusLine?.command));
  return statusLine?.refreshInterval ? text : setAt(text, ['statusLine', 'refreshInterval'], REFRESH_INTERVAL);
}

/** The settings without what we added. `before` tells an empty list or an interval of the user's from ours. */
export function withoutOurs(installed: string, before: UserSettings): string {
  let text = installed;
  const { hooks = {}, statusLine } = parseSettings(installed);
  for (const [event, groups] of Object.entries(hooks)) {
    for (const [index, group] of [...groups.entries()].reverse()) {
      const ours = [...group.hooks.entries()].filter(([, { command }]) => isOurCommand(command));
      if (ours.length > 0 && ours.length === group.hooks.length) text = removeAt(text, ['hooks', event, index]);
      else for (const [position] of ours.reverse()) text = removeAt(text, ['hooks', event, index, 'hooks', position]);
    }
    const emptied = groups.length > 0 && parseSettings(text).hooks?.[event]?.length === 0;
    if (emptied && !before.hooks?.[event]) text = removeAt(text, ['hooks', event]);
  }
  if (text !== installed && !before.hooks && Object.keys(parseSettings(text).hooks ?? {}).length === 0) {
    text = removeAt(text, ['hooks']);
  }

  if (!statusLine || !isOurCommand(statusLine.command)) return text;
  const beside = besideIn(statusLine.command);
  if (!beside) return removeAt(text, ['statusLine']);
  text = setAt(text, ['statusLine', 'command'], beside);
  const ourInterval = statusLine.refreshInterval === REFRESH_INTERVAL && !before.statusLine?.refreshInterval;
  return ourInterval ? removeAt(text, ['statusLine', 'refreshInterval']) : text;
}

function describeError({ error, offset }: ParseError, text: string): string {
  if (/[}\]]/.test(text.charAt(offset)) && text.slice(0, offset).trimEnd().endsWith(',')) {
    return `a comma before "${text.charAt(offset)}"`;
  }
  const code = printParseErrorCode(error);
  return code === 'InvalidCommentToken' ? 'a comment' : code.replace(/\B[A-Z]/g, ' $&').toLowerCase();
}
