import { isReply, isScripted, type Row, requestIn, rowsBackward, timeOf } from './rows.ts';

/** How a session is set up and what it is for, by its transcript. */
export type History = {
  /** `login`, `key` or `token`: what its last request was billed to. */
  credential?: string;
  provider?: string;
  permissionMode?: string;
  model?: string;
  effort?: string;
  addedDirs: string[];
  cwd?: string;
  goal?: string;
  planFile?: string;
  /** Newest first. */
  requests: { text: string; at: number }[];
};

const REQUESTS = 5;
const FILLER = /^(please )?(continue|proceed|go on|go ahead|go|keep going|resume|retry|try again|yes|y|ok|okay)\W*$/i;

/** `skip` leaves out requests that say nothing about the task. */
export function readHistory(transcript: string, skip: (request: string) => boolean): History {
  const history: History = { addedDirs: [], requests: [] };
  readRecent(transcript, history, skip);

  // These rows are rare and may lie anywhere, so they get a pass of their own that decodes nothing else.
  const newest = new Map<string, Row>();
  const needles = ['goal_status"', 'planFilePath"', 'WorkingDirectories"', 'identity":{"modelId', 'api-request-route"'];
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
  let scriptedMode: string | undefined;
  for (const row of rowsBackward(transcript, ['type":"assistant"', 'type":"user"', 'type":"permission-mode"'])) {
    const text = requestIn(row);
    const skipped = text !== undefined && skip(text);
    history.cwd ??= row.cwd;
    history.effort ??= row.perTurnEffort;
    if (isReply(row)) history.model ??= row.message?.model;
    // An earlier run's temporary mode must not pass for the session's own.
    if (!isScripted(row)) history.permissionMode ??= row.permissionMode;
    else if (text !== undefined && !skipped) scriptedMode ??= row.permissionMode;
    if (text === undefined || skipped || FILLER.test(text)) continue;
    if (!history.requests.some((known) => known.text === text)) history.requests.push({ text, at: timeOf(row) });
    if (history.requests.length === REQUESTS) break;
  }
  history.permissionMode ??= scriptedMode;
}
