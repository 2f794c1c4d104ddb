import { readFlags, words } from './flags.ts';

/** What a `claude` command line asks for. */
export type CommandLine = {
  /** A subcommand, `--version`, or a conversation that a program drives over stdin: nothing that could be resumed. */
  other: boolean;
  print: boolean;
  streams: boolean;
  /** Whether the session is saved. */
  kept: boolean;
  /** Whether Claude Code has a cap on spending of its own. */
  capped: boolean;
  worktree: boolean;
  /** The arguments without the prompt, and without those that choose or create the session. */
  setting: string[];
};

const SUBCOMMANDS =
  words(`accept-program agents attach auth auto-mode config doctor gateway import install kill logs mcp
  plugin plugins purge remote-control respawn rm setup-token stop ultrareview update upgrade`);
const NO_CONVERSATION = words('-h --help -v --version --bg --background --cloud --desktop --tmux');
const CHOOSE_SESSION = words(
  '-c --continue -r --resume --session-id --fork-session --from-pr --teleport -w --worktree',
);

export function readCommandLine(args: string[]): CommandLine {
  const { flags, operands } = readFlags(args);
  const has = (...names: string[]): boolean => flags.some(({ name }) => names.includes(name));
  const streamed = (name: string): boolean => flags.findLast((flag) => flag.name === name)?.values[0] === 'stream-json';
  const print = has('-p', '--print');
  return {
    other: has(...NO_CONVERSATION) || streamed('--input-format') || (!print && SUBCOMMANDS.includes(operands[0] ?? '')),
    print,
    streams: streamed('--output-format'),
    kept: !has('--no-session-persistence'),
    capped: has('--max-budget-usd'),
    worktree: has('-w', '--worktree'),
    setting: flags.filter(({ name }) => !CHOOSE_SESSION.includes(name)).flatMap(({ typed }) => typed),
  };
}
