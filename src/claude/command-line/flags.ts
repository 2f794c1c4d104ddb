/** A flag of Claude Code's, its values, and the words that it was typed as. */
type Flag = { name: string; values: string[]; typed: string[] };

const SWITCHES = words(`-c -h -p -v --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader
  --background --bare --bg --brief --chrome --continue --dangerously-skip-permissions --desktop --disable-slash-commands
  --exclude-dynamic-system-prompt-sections --fork-session --forward-subagent-text --help --ide --include-hook-events
  --include-partial-messages --no-chrome --no-session-persistence --print --replay-user-messages --restricted
  --safe-mode --strict-mcp-config --tmux --verbose --version`);
const LISTS = words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
  --mcp-config --tools`);
/** These and the lists take the next word whatever it looks like. Any other flag takes it unless it is a flag. */
const SINGLES = words(`-n --agent --agents --append-system-prompt --append-system-prompt-file --debug-file --effort
  --fallback-model --input-format --json-schema --max-budget-usd --max-turns --model --name --output-format
  --permission-mode --plugin-dir --plugin-url --session-id --setting-sources --settings --system-prompt
  --system-prompt-file --system-prompt-snapshot --autocompact --environment --permission-prompts
  --remote-control-session-name-prefix`);

/** Splits Claude Code's arguments as its own parser does. Everything that looks at them starts here. */
export function readFlags(args: string[]): { flags: Flag[]; operands: string[] } {
  const flags: Flag[] = [];
  const operands: string[] = [];
  let open: Flag | undefined;
  for (const word of args) {
    const owed = open?.values.length === 0 && takesValue(open.name);
    if (word === '--' && !owed) break;
    const named = owed ? [] : flagsIn(word);
    const last = named.at(-1);
    if (last) {
      flags.push(...named);
      // A value that is joined to its flag ends even a list.
      open = last.values.length === 0 && !SWITCHES.includes(last.name) ? last : undefined;
    } else if (open && (open.values.length === 0 || !word.startsWith('-'))) {
      open.values.push(word);
      open.typed.push(word);
      if (!LISTS.includes(open.name)) open = undefined;
    } else {
      operands.push(word);
      open = undefined;
    }
  }
  return { flags, operands };
}

export function takesValue(name: string): boolean {
  return SINGLES.includes(name) || LISTS.includes(name);
}

/** None for a prompt that begins with a dash, as a Markdown list does. */
function flagsIn(word: string): Flag[] {
  const [, long, joined] = /^(--\w[\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
  if (long) return [{ name: long, values: joined === undefined ? [] : [joined], typed: [word] }];
  const [, name, rest = ''] = /^(-[a-zA-Z])(.*)$/s.exec(word) ?? [];
  if (!name) return [];
  if (!SWITCHES.includes(name)) return [{ name, values: rest ? [rest] : [], typed: [word] }];
  return [{ name, values: [], typed: [name] }, ...flagsIn(`-${rest}`.replace(/^--.*/s, ''))];
}

export function words(text: string): string[] {
  return text.split(/\s+/);
}
