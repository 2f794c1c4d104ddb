import { existsSync } from 'node:fs';
import { READ_ONLY_TOOLS } from '../claude/hooks/tools.ts';
import { billingSettings } from '../claude/login/billing.ts';
import { DENY_RULES } from '../guard/deny-rules.ts';
import { readRefusals } from '../jobs/events.ts';
import { isEmpowered, isReadOnly, type Job, type StartedJob } from '../jobs/job.ts';
import { jobFile } from '../state/paths.ts';
import { packageFile } from '../system/folders.ts';
import { shellQuote } from '../system/text.ts';
import type { Environment } from './environment.ts';

/** The events of a run, and the hook that answers each. */
const RUN_HOOKS: { event: string; hook: string; matcher?: string }[] = [
  { event: 'SessionStart', hook: 'run-guard' },
  { event: 'PreToolUse', hook: 'run-guard' },
  { event: 'PermissionRequest', hook: 'run-guard' },
  { event: 'PostToolBatch', hook: 'run-step' },
  { event: 'UserPromptSubmit', hook: 'run-prompt' },
  { event: 'PostToolUse', hook: 'post-tool-use', matcher: 'Agent|Task' },
  { event: 'PostToolUseFailure', hook: 'post-tool-use', matcher: 'Agent|Task' },
  { event: 'Stop', hook: 'run-stop' },
];

/** The `--settings` of one attempt. `pinned` are variables that no settings file of the user or project may change. */
export function runSettings(job: Job, pinned: Environment, sandboxPaths: object | undefined): object {
  const { permissions, sandbox } = job.setup.launch;
  const billing = billingSettings(job.setup.billing);
  return {
    ...billing,
    disableAllHooks: false,
    env: { ...billing.env, ...pinned },
    permissions: {
      allow: [...permissions.allow, ...grantOf(job)],
      deny: [...permissions.deny, ...DENY_RULES],
      ask: permissions.ask,
    },
    sandbox: job.terms.sandbox
      ? {
          ...sandbox,
          filesystem: sandboxPaths,
          enabled: true,
          failIfUnavailable: true,
          allowUnsandboxedCommands: false,
          autoAllowBashIfSandboxed: isEmpowered(job),
        }
      : sandbox,
    hooks: Object.fromEntries(
      RUN_HOOKS.map(({ event, hook, matcher }) => [event, [{ matcher, hooks: [handler(event, hook)] }]]),
    ),
  };
}

export function runArguments(job: StartedJob, dollarsLeft: number | undefined): string[] {
  const model = job.run.fallbackUntil ? job.terms.fallbackModel : job.setup.model;
  const { effort, addedDirs, permissionMode, launch } = job.setup;
  const rules = jobFile(job.id, 'rules.md');
  return [
    ...[
      '-p',
      job.queue && !existsSync(job.run.session.transcript) ? '--session-id' : '--resume',
      job.run.session.id,
      '--input-format',
      'stream-json',
      '--output-format',
      'stream-json',
      '--verbose',
    ],
    ...['--settings', jobFile(job.id, 'permissions.json'), '--permission-prompts', 'none'],
    `--permission-mode=${isEmpowered(job) && permissionMode !== 'auto' ? 'acceptEdits' : permissionMode}`,
    // Without the first flag a resumed session silently keeps its old system prompt.
    ...['--system-prompt-snapshot', 'off', '--append-system-prompt-file', rules],
    ...['--append-subagent-system-prompt-file', rules],
    ...launch.flags,
    ...(isReadOnly(job) && !launch.flags.some((flag) => flag.startsWith('--tools='))
      ? [`--tools=${READ_ONLY_TOOLS}`]
      : []),
    ...(model ? [`--model=${model}`] : []),
    ...(effort ? [`--effort=${effort}`] : []),
    ...addedDirs.map((dir) => `--add-dir=${dir}`),
    // Claude Code's own count has no lag, and includes /goal's checks.
    ...(dollarsLeft === undefined ? [] : [`--max-budget-usd=${Math.max(dollarsLeft, 0.0001).toFixed(4)}`]),
  ];
}

/**
 * Auto mode ignores a blanket rule for the shell, and turns into the default mode where it is unavailable. So for a
 * session in auto mode these rules count only then, and they must not open what its check has refused.
 */
function grantOf(job: Job): string[] {
  const { permissionMode, addedDirs } = job.setup;
  if (!isEmpowered(job)) return [];
  if (permissionMode !== 'auto') return ['Bash'];
  if (readRefusals(job.id).some(({ by }) => by === 'auto-mode')) return [];
  return ['Bash', ...[job.project, ...addedDirs].map((dir) => `Edit(/${dir.replace(/[\\*?[\]()]/g, '\\$&')}/**)`)];
}

function handler(event: string, hook: string): object {
  const words = [process.execPath, packageFile(`dist/hook-${hook}.cjs`)];
  const program = words.map(shellQuote).join(' ');
  // The session's own settings for Node can triple its start, and have no business in the guard.
  const command = `unset NODE_EXTRA_CA_CERTS NODE_OPTIONS; ${program}`;
  // Any other failure of a PreToolUse hook lets the tool run.
  const closed = event === 'PreToolUse' && { command: `${command} || exit 2`, onFailure: 'block' };
  return { type: 'command', command, timeout: 60, ...closed };
}
