import { isNudge } from './nudge.ts';
import { isReply, isScripted, type Row, requestIn, rowsBackward, textOf, timeOf } from './rows.ts';

/** How a session is set up and what it is for, by its transcript. */
export type History = {
  /** `login`, `key` or `token`: what its last request was billed to. */
  credential?: string;
  provider?: string;
  /** The permission mode, and a time at or after which it was recorded. */
  mode?: { name: string; at: number };
  model?: string;
  effort?: string;
  addedDirs: string[];
  cwd?: string;
  goal?: string;
  planFile?: string;
  /** Newest first. */
  requests: string[];
};

const REQUESTS = 5;
/** One long turn can fill a transcript, and parsing all of it would take seconds. */
const RECENT_ROWS = 1500;

/** `skip` leaves out requests that say nothing about the task. */
export function readHistory(transcript: string, skip: (request: string) => boolean): History {
  const history: History = { addedDirs: [], requests: [] };
  readRecent(transcript, history, skip);

  // These rows are rare and may lie anywhere, so they get a pass of their own that decodes nothing else.
  // A search goes by its first letter, so each needle begins at a rare one.
  const newest = new Map<string, Row>();
  const needles = ['goal_status"', 'FilePath"', 'WorkingDirectories"', 'y":{"modelId', 'quest-route"'];
  for (const row of rowsBackward(transcript, needles)) {
    const kind = row.attachment?.planFilePath ? 'plan' : (row.attachment?.type ?? row.type);
    if (!newest.has(kind)) newest.set(kind, row);
  }
  const goal = newest.get('goal_status')?.attachment;
  return {
    ...history,
    credential: newest.get('api-request-route')?.credential,
    provider: newest.get('api-request-route')?.provider,
    model: newest.get('model')?.attachment?.identity?.modelId ?? history.model,
    addedDirs: newest.get('environment')?.attachment?.snapshot?.additionalWorkingDirectories ?? [],
    goal: goal?.met ? undefined : goal?.condition,
    planFile: newest.get('plan')?.attachment?.planFilePath,
  };
}

function readRecent(transcript: string, history: History, skip: (request: string) => boolean): void {
  const { requests } = history;
  let scriptedMode: History['mode'];
  const tells = (text: string): boolean => !skip(text) && !isNudge(text);
  let answered = false;
  let newest: string | undefined;
  /** For each point that a prompt followed, how many requests were known by then. */
  const branches = new Map<string, number>();
  let rows = 0;
  /** What a slash command expands to lies in the row after it. */
  let expansion = '';
  for (const row of rowsBackward(transcript, ['type":"assistant"', 'type":"user"', 'type":"permission-mode"'])) {
    if (++rows > RECENT_ROWS) {
      readDistant(transcript, history, tells);
      break;
    }
    const text = requestIn(row);
    const mode = row.permissionMode ? { name: row.permissionMode, at: timeOf(row) } : undefined;
    history.cwd ??= row.cwd;
    history.effort ??= row.perTurnEffort;
    if (isReply(row)) history.model ??= row.message?.model;
    // An earlier run's temporary mode must not pass for the session's own.
    if (!isScripted(row)) history.mode ??= mode;
    else if (text !== undefined && !skip(text)) scriptedMode ??= mode;
    // A row that holds only the mode has no time of its own.
    if (history.mode) history.mode.at ||= timeOf(row);

    answered ||= isReply(row) || row.isApiErrorMessage === true;
    if (row.type !== 'user' || !textOf(row.message?.content)) continue;
    const expanded = text?.startsWith('/') && expansion ? `${text}\n${expansion}` : text;
    expansion = row.turnCompanion ? textOf(row.message?.content).trim() : '';
    const telling = text && tells(text) ? expanded : undefined;
    newest ??= telling;
    // Two prompts that follow the same row: the user has rewound, and dropped everything from the earlier one on.
    const kept = row.parentUuid === undefined ? undefined : branches.get(row.parentUuid);
    if (kept !== undefined) requests.splice(kept);
    // A prompt that nothing answered was withdrawn with Esc, or stopped by a hook.
    else if (telling && answered && !requests.includes(telling)) requests.push(telling);
    if (row.parentUuid !== undefined) branches.set(row.parentUuid, requests.length);
    if (text !== undefined) answered = false;
    if (requests.length === REQUESTS) break;
  }
  history.mode ??= scriptedMode;
  // A first prompt may still be waiting for its answer.
  if (requests.length === 0 && newest) requests.push(newest);
}

/** Finds the rest by the mode, which only prompts carry. */
function readDistant(transcript: string, history: History, tells: (request: string) => boolean): void {
  const { requests } = history;
  const known = requests.length;
  let passed = 0;
  for (const row of rowsBackward(transcript, ['Mode":"'])) {
    if (row.permissionMode && !isScripted(row)) history.mode ??= { name: row.permissionMode, at: timeOf(row) };
    const text = requestIn(row);
    if (text && requests.includes(text)) passed++;
    else if (text && passed >= known && tells(text) && requests.push(text) === REQUESTS) return;
  }
}
