import { LEAVE_TO_USER, refuse } from '../refusal.ts';
import { OWN_PROCESS } from '../shell/gaps.ts';
import { byName, readOptions } from '../shell/options.ts';
import { type Call, locate } from '../shell/state.ts';

const READING_VERB = /^(status|list|logs|report|spend|check|doctor|completions|self-test|help)$/;
const READING_SERVICE_VERB = /^(status|show|cat|list.*|is-.*|print.*|blame)$/;
const HARMLESS_CLAUDE = /^(doctor|mcp (list|get)|plugin (list|validate)|config (list|get)|auth status)( |$)/;
/** How the processes of a run look to `pkill -f`. */
const OWN_COMMAND_LINES = [
  'node overtime-ctl/dist/cli.cjs step',
  'claude -p --resume',
  'caffeinate',
  'systemd-inhibit',
];

/** Refuses what would change the run's own job, budget or guard. */
export function checkOwnJob(call: Call): void {
  const harm = CONTROLS.get(call.name)?.(call);
  if (harm) refuse('tamper', `${harm} ${LEAVE_TO_USER}`);
}

/** Whether a `pkill` or `grep` pattern would pick the supervisor, Claude Code or what keeps the machine awake. */
export function namesOwnProcess(pattern: string): boolean {
  return pattern.split('|').some((choice) => {
    const pieces = choice.replace(/[[\]()^$\\]/g, '').split('.*');
    const fits = (line: string): boolean =>
      pieces.every((piece) => ` ${line}`.replaceAll('/', ' ').includes(` ${piece}`));
    return OWN_COMMAND_LINES.some(fits);
  });
}

const CHANGES_JOB = "This would change the run's own job, budget or settings, which only the user does.";
const KILLS_RUN =
  'This would also end the processes that run and supervise you. Kill only what you started, by its process id.';

const CONTROLS = byName<(call: Call) => string | false>({
  'overtime-ctl': ({ args }) => changesOvertime(args) && CHANGES_JOB,
  node: ({ args: [script = '', ...rest], shell }) => {
    const path = script.endsWith('/cli.cjs') ? locate(shell, script) : undefined;
    const ours = shell.scope.protectedPaths.some((folder) => path === `${folder}/dist/cli.cjs`);
    return ours && changesOvertime(rest) && CHANGES_JOB;
  },
  'systemctl launchctl': ({ args }) => {
    const [verb = '', ...units] = readOptions(args, '-p -t -s').operands;
    return (
      !READING_SERVICE_VERB.test(verb) && units.some((unit) => /overtime|^\*|^gui\/[^/]*$/.test(unit)) && CHANGES_JOB
    );
  },
  'npm pnpm yarn bun': ({ args }) => {
    const { operands, has } = readOptions(args);
    const changes = /^(i|install|add|un|uninstall|rm|remove|up|update|upgrade|global)$/.test(operands[0] ?? '');
    const global = has('-g --global') || operands[0] === 'global';
    return changes && global && operands.some((word) => /^overtime-ctl(@|$)/.test(word)) && CHANGES_JOB;
  },
  'claude claude-code': ({ args }) => {
    const { operands, has } = readOptions(args);
    if (has('-v --version -h --help') || HARMLESS_CLAUDE.test(operands.join(' '))) return false;
    return 'Another claude would work outside the guard and budget of this run. Use a subagent instead.';
  },
  kill: ({ args, shell: { scope } }) => {
    const own = [OWN_PROCESS, '-1', scope.env.CLAUDE_PID, scope.env.OVERTIME_PID];
    const targets = /^-/.test(args[0] ?? '') ? args.slice(/^-[sn]$/.test(args[0] ?? '') ? 2 : 1) : args;
    return args[0] !== '-0' && targets.some((target) => own.includes(target)) && KILLS_RUN;
  },
  'pkill killall': ({ args }) => {
    const unsignalled = args.filter((arg) => !/^-([A-Z]{3,}|\d+)$/.test(arg));
    const { operands, has } = readOptions(unsignalled, '-u -U -P -g -s --signal --parent');
    if (args.includes('-0') || has('-P --parent')) return false;
    return (operands.length === 0 ? has('-u -U') : operands.some(namesOwnProcess)) && KILLS_RUN;
  },
});

function changesOvertime(args: string[]): boolean {
  const { operands, has } = readOptions(args, '--session');
  const [verb = 'status', action] = operands;
  if (has('-h --help --dry-run') || READING_VERB.test(verb)) return false;
  if (verb === 'config') return action === 'set' || action === 'unset';
  if (verb === 'budget') return action !== undefined && action !== 'status';
  return verb !== 'restore' || action !== undefined;
}
