// Every file that overtime stores. paths.ts accepts no other name, and docs/architecture.md is checked against this.
// A name never changes, since released versions have written it. `*` stands for a part that varies.

type Writer = 'scheduling' | 'step' | 'job.sh' | 'hook' | 'run hook' | 'status line' | 'wrapper' | 'command' | 'any';
type Lifetime = 'step' | 'until used' | 'live job' | 'keepDays' | 'cache' | 'kept';

/** `format` is the schema that reads it, or how it is laid out. */
type Row = [holds: string, format: string, writer: Writer, lifetime: Lifetime];

/** In `jobs/ID/`. */
export const JOB_FILES = {
  'job.json': ['The record. Scheduling creates it', 'Job', 'step', 'keepDays'],
  final: ['The verdict: state, epoch milliseconds and reason. The first writer wins', 'lines', 'any', 'keepDays'],
  'events.jsonl': ['The timeline', 'JobEvent', 'any', 'keepDays'],
  'run.jsonl': ['What the agent said and did', 'LogEntry', 'step', 'keepDays'],
  'moves.json': [
    'Where the project stood around the checkpoint, each attempt and each undo',
    'Move',
    'any',
    'keepDays',
  ],
  'moves-*': ['The same, for a folder added to the session', 'Move', 'any', 'keepDays'],
  originals: ['Files that no snapshot holds, as they were before the run changed them', 'folder', 'any', 'keepDays'],
  'rules.md': ['The rules as the agent got them', 'text', 'step', 'keepDays'],
  'report.html': ['The report as a page', 'text', 'command', 'keepDays'],
  'outcome-owed': ['The user has yet to be notified of the end', 'empty', 'step', 'until used'],
  'start-now': ['Asks the step not to wait for the due time', 'empty', 'command', 'until used'],
  'agent-log.md': ["The agent's log, once its work tree has been removed", 'text', 'any', 'keepDays'],
  replying: ['Held while a reply is stored, or the step ends the job', 'lock', 'any', 'until used'],
  'reply-*': ['A reply of the user, with its secrets blanked', 'text', 'command', 'keepDays'],
  'heard-*': ['The run was given that reply', 'empty', 'any', 'keepDays'],
  parked: ['A queued task has given up its timer. Any text is why its queue stopped', 'text', 'step', 'until used'],
  lid: ['A task wants the lid held, also while it is parked', 'empty', 'scheduling', 'keepDays'],
  'halt.json': ['The cap that a hook found reached', 'JSON', 'run hook', 'keepDays'],
  'anchor-*': ['The task was shown again at that count of commits', 'empty', 'run hook', 'keepDays'],
  'env.json': ['The environment, with the login', 'JSON', 'scheduling', 'live job'],
  'env-outline.json': ['The environment without secrets, for `start`', 'JSON', 'scheduling', 'keepDays'],
  'secrets-path': ['Names the file in the runtime folder that holds the secrets', 'text', 'scheduling', 'live job'],
  'fingerprints.json': ['What it takes to recognise the secrets that the job has met', 'JSON', 'any', 'keepDays'],
  'permissions.json': ["The run's permissions and hooks, for `claude --settings`", 'JSON', 'step', 'step'],
  'rules-path': ['Names the copy of the rules in the project', 'text', 'step', 'step'],
  'confinement.json': ['What the trial of confinement showed', 'Proof', 'step', 'keepDays'],
  'confine.sh': ["The shell prefix that confines the run's commands", 'text', 'step', 'keepDays'],
  trial: ['A folder for the trial of confinement', 'folder', 'step', 'until used'],
  'sandbox.gitignore': ["The sandbox's placeholders, for git to overlook", 'lines', 'step', 'keepDays'],
  '.room': ['Tests for room on the disk', 'text', 'step', 'until used'],
  'job.sh': ['The files of `units/job/`, joined', 'text', 'scheduling', 'keepDays'],
  setup: ["The scheduler, Node, the package and the step's environment", 'lines', 'scheduling', 'live job'],
  times: ['When it is due and when to give up, in epoch seconds; whether to stay awake', 'lines', 'any', 'live job'],
  again: ['Asks for a step', 'empty', 'any', 'until used'],
  stepping: ['The pid of the step', 'lines', 'job.sh', 'step'],
  ticking: ['The pid that supervises the step, without systemd', 'lines', 'job.sh', 'step'],
  failures: ['The exit status of each step that failed in a row', 'lines', 'job.sh', 'live job'],
  held: ['The pid that holds the machine awake, and with which lock', 'lines', 'job.sh', 'live job'],
  alarm: ['When the machine is to be woken, in epoch seconds', 'lines', 'job.sh', 'live job'],
  'waiter.json': ["The portable scheduler's process", 'ProcessId', 'any', 'live job'],
  'step.log': ["The step's own output", 'text', 'job.sh', 'keepDays'],
} satisfies Record<string, Row>;

/** In `sessions/ID/`. One file for each fact, so that writers never collide and a shell can test for it. */
export const SESSION_FILES = {
  'job.json': ['The id of its newest job', 'NOTES', 'scheduling', 'keepDays'],
  'handover.json': ['A run has taken the conversation over', 'NOTES', 'step', 'until used'],
  'limit.json': ['The limit that has been acted on', 'NOTES', 'hook', 'keepDays'],
  'cleared.json': ['When it was cleared', 'NOTES', 'hook', 'keepDays'],
  'cancelled.json': ['When `/overtime cancel` stopped a wrapper', 'NOTES', 'hook', 'keepDays'],
  'exited.json': ['When it was closed', 'NOTES', 'hook', 'keepDays'],
  'command.json': ["When a slash command cancelled Claude Code's own wait", 'NOTES', 'hook', 'keepDays'],
  'launch.json': ['The folder and flags that it was opened with', 'NOTES', 'hook', 'keepDays'],
  'mode.json': ['Its permission mode', 'NOTES', 'hook', 'keepDays'],
  'wrapper.json': ['The wrapper that will type the resume', 'NOTES', 'wrapper', 'until used'],
  'budget.json': ['Its budget', 'JSON', 'any', 'keepDays'],
  halted: ['Why its fuse has blown', 'JSON', 'any', 'until used'],
  'budget-warned': ['It was warned near its cap', 'empty', 'hook', 'keepDays'],
  'budget-disarmed': ['The user disarmed its budget', 'empty', 'any', 'keepDays'],
  'budget-reported': ["Claude Code's own total", 'text', 'status line', 'keepDays'],
  'budget-counted': ['The same, as the module is told it', 'text', 'hook', 'keepDays'],
  'parked.json': [
    'The session that this empty one stands for, or in `process-PID/` soon will',
    'NOTES',
    'hook',
    'keepDays',
  ],
  'module-alive': ["In `process-PID/`: the module's last sign of life, as its time", 'empty', 'hook', 'keepDays'],
  'module-helper': [
    "In `process-PID/`: the pid of the module's helper, once it answers for steps",
    'text',
    'hook',
    'until used',
  ],
  'goal.json': ['Whether a goal was open at the last stop', 'JSON', 'hook', 'cache'],
  'budget-estimated': ["A guess at what `/goal`'s checks have used", 'Tally', 'hook', 'keepDays'],
  'budget-inherited.json': ['What a fork had spent at its start', 'JSON', 'any', 'keepDays'],
  'budget-left.json': ['In `process-PID/`: a budget on its way to the next session', 'JSON', 'hook', 'until used'],
  'forked.json': ['When it was forked', 'JSON', 'hook', 'keepDays'],
  'banner.json': ['A warning for its next prompt', 'JSON', 'status line', 'until used'],
  'near-limit': ['A usage window is nearly full', 'empty', 'status line', 'until used'],
  steps: ["Each agent's last rounds, for the loop fuse", 'folder', 'hook', 'keepDays'],
  schedule: ['Held while its job is made or replaced', 'lock', 'scheduling', 'until used'],
} satisfies Record<string, Row>;

/** Directly in the state folder. */
export const SHARED_FILES = {
  jobs: ['A folder for each job, and one for each wrapper that holds the machine awake', 'folder', 'any', 'kept'],
  sessions: ['A folder for each session', 'folder', 'any', 'kept'],
  snapshots: ['For each project, a bare git repository and the list of its snapshots', 'Catalog', 'any', 'kept'],
  'snapshots-moved': ['The snapshots of format 1 are in the store', 'empty', 'any', 'kept'],
  worktrees: ['The work trees that tasks were given', 'folder', 'step', 'until used'],
  installs: ["Claude Code's `settings.json` as it was before `install`", 'Receipt', 'command', 'until used'],
  usage: ["Each login's last known usage windows", 'JSON', 'any', 'kept'],
  unread: ['The jobs whose outcome has not been shown', 'text', 'scheduling', 'until used'],
  'night.html': ['The last `report --all`, as a page', 'text', 'command', 'keepDays'],
  pruned: ['When old jobs were last deleted', 'empty', 'any', 'kept'],
  claim: ['Held while a job claims its work tree', 'lock', 'step', 'until used'],
  queue: ['Held while a task joins the queue, or gives up or gets a timer', 'lock', 'any', 'until used'],
  install: ['Held during `install` and `uninstall`', 'lock', 'command', 'until used'],
  spend: ['How far the meter has read each transcript', 'Reading', 'any', 'cache'],
  'compile-cache': ["Node's compiled hooks", 'folder', 'hook', 'cache'],
} satisfies Record<string, Row>;
