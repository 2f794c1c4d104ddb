import { shellQuote } from '../system/text.ts';

type Prefix = {
  /** What confines the program that follows. */
  words: string[];
  nests: boolean;
  /** Variables for commands alone. */
  exports: Record<string, string>;
  /** The user's own CLAUDE_CODE_SHELL_PREFIX. */
  own?: string;
};

/**
 * The script that Claude Code runs each shell command, hook and MCP server through, as its one argument. It needs
 * nothing of this package, so an upgrade cannot take it from a running job.
 *
 * Only hooks and servers are given CLAUDE_PROJECT_DIR, and only commands end by noting their folder. Both signs must
 * agree before anything is let past. The user's prefix goes around the confinement, since it may keep a log or start
 * a sandbox of its own.
 */
export function prefixScript({ words, nests, exports, own }: Prefix): string {
  const outer = own && ownWords(own);
  const shell = '"${SHELL:-/bin/sh}" -c "$2"';
  const confined = [
    ...Object.entries(exports).map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    ...(nests ? [] : [`[ -z "$SANDBOX_RUNTIME" ] || exec ${shell}`]),
    `exec ${words.map(shellQuote).join(' ')} ${shell}`,
  ];
  const quoted = String.raw`$(printf '%s\n' "$0" | quote) --confined $(printf '%s\n' "$1" | quote)`;
  return `${[
    '#!/bin/sh',
    'if [ $# = 1 ]; then',
    '  case $1 in',
    `  *' && pwd -P >| '*) ;;`,
    `  *) [ -z "$CLAUDE_PROJECT_DIR" ] || exec ${outer || '/bin/sh -c'} "$1" ;;`,
    '  esac',
    ...(outer
      ? [String.raw`  quote() { LC_ALL=C sed "s/'/'\\\\''/g; 1s/^/'/; \$s/\$/'/"; }`, `  exec ${outer} "${quoted}"`]
      : ['  set -- --confined "$1"']),
    'fi',
    ...confined,
  ].join('\n')}\n`;
}

/** As Claude Code reads a prefix: a path, and from the last ` -` on, words for the shell. */
function ownWords(prefix: string): string {
  const flags = prefix.lastIndexOf(' -');
  return flags > 0 ? `${shellQuote(prefix.slice(0, flags))}${prefix.slice(flags)}` : shellQuote(prefix);
}
