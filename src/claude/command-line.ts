/** What a `claude` command line asks for. */
export type CommandLine = {
  /** A subcommand, `--version`, or a conversation that a program drives over stdin: nothing that could be resumed. */
  other: boolean;
  print: boolean;
  streams: boolean;
  /** Whether the session is saved. */
  kept: boolean;
  worktree: boolean;
  /** The arguments without the prompt, and without those that choose or create the session. */
  setting: string[];
};

const SUBCOMMANDS =
  words(`accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp
  plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`);
const NO_CONVERSATION = words('-h --help -v --version --bg --background --cloud --desktop --tmux');
/** Every other flag is taken to have a value, if one follows it. */
const SWITCHES = words(`-c -p --allow-account-switch --allow-dangerously-skip-permissions --ax-screen-reader --bare
  --brief --chrome --continue --dangerously-skip-permissions --disable-slash-commands --fork-session --ide --no-chrome
  --exclude-dynamic-system-prompt-sections --forward-subagent-text --include-hook-events --include-partial-messages
  --no-session-persistence --print --replay-user-messages --restricted --safe-mode --strict-mcp-config --verbose`);
const LISTS = words(`--add-dir --allowedTools --allowed-tools --betas --disallowedTools --disallowed-tools --file
  --mcp-config --tools`);
const CHOOSE_SESSION = words(
  '-c --continue -r --resume --session-id --fork-session --from-pr --teleport -w --worktree',
);

type Flag = { name: string; value?: string; typed: string[] };

export function readCommandLine(args: string[]): CommandLine {
  const { flags, operands } = split(args);
  const has = (...names: string[]): boolean => flags.some(({ name }) => names.includes(name));
  const streamed = (name: string): boolean => flags.findLast((flag) => flag.name === name)?.value === 'stream-json';
  const print = has('-p', '--print');
  return {
    other: has(...NO_CONVERSATION) || streamed('--input-format') || (!print && SUBCOMMANDS.includes(operands[0] ?? '')),
    print,
    streams: streamed('--output-format'),
    kept: !has('--no-session-persistence'),
    worktree: has('-w', '--worktree'),
    setting: flags.filter(({ name }) => !CHOOSE_SESSION.includes(name)).flatMap(({ typed }) => typed),
  };
}

function split(args: string[]): { flags: Flag[]; operands: string[] } {
  const flags: Flag[] = [];
  const operands: string[] = [];
  let open: Flag | undefined;
  for (const word of args) {
    // A prompt or a value may begin with a dash, as a Markdown list does.
    const [, long, value, letters] = /^(?:(--\w[\w-]*)(?:=(.*))?|-([a-zA-Z]+))$/s.exec(word) ?? [];
    if (word === '--') break;
    if (long) flags.push({ name: long, value, typed: [word] });
    else if (letters) for (const letter of letters) flags.push({ name: `-${letter}`, typed: [`-${letter}`] });
    else if (open) {
      open.typed.push(word);
      open.value = word;
    } else operands.push(word);

    if (long || letters)
      open = value === undefined && !SWITCHES.includes(flags.at(-1)?.name ?? '') ? flags.at(-1) : undefined;
    else if (open && !LISTS.includes(open.name)) open = undefined;
  }
  return { flags, operands };
}

function words(text: string): string[] {
  return text.split(/\s+/);
}
