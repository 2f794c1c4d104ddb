import { shellQuote } from '../system/text.ts';

/** Where the package is, and the Node to start it with. Both are shell words. */
export type Launcher = { root: string; node: string };

/** Claude Code's events that an attended session needs, and the file in src/hooks that answers each. */
export const HOOKS: { event: string; hook: string; matcher?: string; timeout: number }[] = [
  { event: 'SessionStart', hook: 'session-start', timeout: 20 },
  { event: 'UserPromptSubmit', hook: 'user-prompt-submit', timeout: 30 },
  {
    event: 'UserPromptExpansion',
    hook: 'user-prompt-expansion',
    matcher: '^(overtime:)?(overtime|budget(-[a-z]+)?)$',
    timeout: 90,
  },
  { event: 'PreToolUse', hook: 'pre-tool-use', timeout: 10 },
  { event: 'PostToolUse', hook: 'post-tool-use', matcher: 'Agent|Task', timeout: 30 },
  { event: 'PostToolUseFailure', hook: 'post-tool-use', matcher: 'Agent|Task', timeout: 30 },
  { event: 'PostToolBatch', hook: 'post-tool-batch', timeout: 30 },
  { event: 'StopFailure', hook: 'stop-failure', timeout: 10 },
  { event: 'SessionEnd', hook: 'session-end', timeout: 10 },
];

const MARK = 'overtime_root=';
const BESIDE = 'OVERTIME_STATUS_BESIDE';

/** The shell command for a hook. Sourcing the script saves a process, and if it has gone the command does nothing. */
export function hookCommand(hook: string, launcher: Launcher): string {
  return `${launch(hook, launcher)}; exit 0`;
}

/** The status line's command. It holds the user's earlier one, which therefore outlives a removed package. */
export function statusLineCommand(launcher: Launcher, beside: string | undefined): string {
  if (!beside) return hookCommand('status-line', launcher);
  return `export ${BESIDE}=${shellQuote(beside)}; ${launch('status-line', launcher)}; eval "$${BESIDE}"`;
}

/** The user's own command inside one made by `statusLineCommand`. */
export function besideIn(command: string): string | undefined {
  const word = new RegExp(`^export ${BESIDE}=((?:'[^']*'|\\\\'|[^\\s';\\\\])+); `).exec(command)?.[1];
  return word?.replace(/'([^']*)'|\\(')/g, '$1$2');
}

export function isOurCommand(command: unknown): command is string {
  return typeof command === 'string' && command.includes(MARK) && command.includes('/units/hook.sh');
}

function launch(hook: string, { root, node }: Launcher): string {
  const script = '"$overtime_root/units/hook.sh"';
  return `${MARK}${root} overtime_node=${node} overtime_hook=${hook}; [ -r ${script} ] && . ${script}`;
}
