import { join } from 'node:path';
import { claudeDir } from '../claude/config/folders.ts';
import { shellQuote } from '../system/text.ts';

type HookGroup = { matcher?: string; hooks: { type: 'command'; command: string; timeout: number }[] };

/** Claude Code's events that an attended session needs, and the file in src/hooks that answers each. */
const HOOKS: { event: string; hook: string; matcher?: string; timeout: number }[] = [
  { event: 'SessionStart', hook: 'session-start', timeout: 20 },
  { event: 'UserPromptSubmit', hook: 'user-prompt-submit', timeout: 30 },
  {
    event: 'UserPromptExpansion',
    hook: 'user-prompt-expansion',
    matcher: '^(overtime:)?(overtime|budget(-[a-z]+)?)$',
    timeout: 90,
  },
  { event: 'PreToolUse', hook: 'pre-tool-use', timeout: 10 },
  { event: 'PostToolUse', hook: 'post-tool-use', matcher: 'Agent|Task|EnterPlanMode|ExitPlanMode', timeout: 30 },
  { event: 'PostToolUseFailure', hook: 'post-tool-use', matcher: 'Agent|Task', timeout: 30 },
  { event: 'PostToolBatch', hook: 'post-tool-batch', timeout: 30 },
  // A goal's turns without tools pass through no other hook that could count them.
  { event: 'Stop', hook: 'post-tool-batch', timeout: 30 },
  { event: 'StopFailure', hook: 'stop-failure', timeout: 10 },
  { event: 'SessionEnd', hook: 'session-end', timeout: 10 },
];

/** The one file that knows where the package is, so that settings.json can be shared between machines. */
const LAUNCHER = 'overtime-hook.sh';
export const LAUNCHER_WORD = `"\${CLAUDE_CONFIG_DIR:-$HOME/.claude}/${LAUNCHER}"`;
const BESIDE = 'OVERTIME_STATUS_BESIDE';

/** Each event's entry in a "hooks" setting. `script` is a shell word. */
export function hookGroups(script = LAUNCHER_WORD): [string, HookGroup][] {
  return HOOKS.map(({ event, hook, matcher, timeout }) => [
    event,
    { ...(matcher && { matcher }), hooks: [{ type: 'command', command: hookCommand(hook, script), timeout }] },
  ]);
}

/** The status line's command. It holds the user's earlier one, which therefore outlives a removed package. */
export function statusLineCommand(beside: string | undefined): string {
  if (beside === undefined) return hookCommand('status-line', LAUNCHER_WORD);
  return `export ${BESIDE}=${shellQuote(beside)}; ${launch('status-line', LAUNCHER_WORD)}; eval "$${BESIDE}"`;
}

/** The user's own command inside one made by `statusLineCommand`. */
export function besideIn(command: string): string | undefined {
  const word = new RegExp(`^export ${BESIDE}=((?:'[^']*'|\\\\'|[^\\s';\\\\])+); `).exec(command)?.[1];
  return word?.replace(/'([^']*)'|\\(')/g, '$1$2');
}

/** A command of the user's that merely contains ours is theirs. */
export function isOurCommand(command: unknown): boolean {
  if (typeof command !== 'string') return false;
  const hook = /^overtime_hook=([\w-]+);/.exec(command)?.[1];
  return command === (hook ? hookCommand(hook, LAUNCHER_WORD) : statusLineCommand(besideIn(command)));
}

export function launcherPath(): string {
  return join(claudeDir(), LAUNCHER);
}

export function launcherFile(root: string, node: string): string {
  return `# Written by overtime-ctl, which replaces and removes this file. Its hooks in settings.json source it.
overtime_root=${shellQuote(root)}
overtime_node=${shellQuote(node)}
# nvm and its like keep packages inside each Node, so an upgrade moves them.
if [ ! -r "$overtime_root/units/hook.sh" ] && overtime_moved=$(command -v overtime-ctl); then
  overtime_root=\${overtime_moved%/*}/../lib/node_modules/overtime-ctl
fi
[ -r "$overtime_root/units/hook.sh" ] && . "$overtime_root/units/hook.sh"
`;
}

function hookCommand(hook: string, script: string): string {
  return `${launch(hook, script)}; exit 0`;
}

/** Sourcing saves a process. Without `command`, a damaged script would end dash with status 2, which blocks the user. */
function launch(hook: string, script: string): string {
  return `overtime_hook=${hook}; f=${script}; [ -r "$f" ] && command . "$f"`;
}
