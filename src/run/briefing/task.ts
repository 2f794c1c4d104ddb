import { typesOurCommand } from '../../claude/config/slash-commands.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { openTasks } from '../../claude/sessions/tasks.ts';
import { type History, readHistory } from '../../claude/transcript/history.ts';
import type { Job } from '../../jobs/job.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { redact } from '../../secrets/redact.ts';
import { readText } from '../../system/files.ts';
import { clip, oneLine } from '../../system/text.ts';
import { PROMPT_MARK } from './prompt.ts';

const LONGEST = { plan: 12_000, request: 3000, item: 200 };
const MOST_ITEMS = 40;

/** The session's history, without what overtime itself has said in it or been told. */
export function historyOf({ id, transcript }: Session): History {
  const history = readHistory(transcript, (request) => request.startsWith(PROMPT_MARK) || typesOurCommand(request));
  const noted = readNote(id, 'mode');
  return noted && noted.at > (history.mode?.at ?? 0) ? { ...history, mode: noted } : history;
}

export function givenTask(text: string): Job['task'] {
  return { summary: summarize(text), text, given: true };
}

/** The task snapshot that a run is held to, put together from the session's own records. Undefined if it has none. */
export function taskOf(sessionId: string, { goal, planFile, requests }: History): Job['task'] | undefined {
  const plan = planFile && readText(planFile)?.trim();
  const items = openTasks(sessionId).slice(0, MOST_ITEMS);
  // A command with no arguments, such as /review, is a step in the work, unless it is all that was asked.
  const request = requests.find((text) => !/^\/\S+(\n|$)/.test(text)) ?? requests[0];
  const headline = goal ?? request ?? items[0] ?? plan;
  if (!headline) return undefined;

  const sections = {
    Goal: goal,
    [`Plan (${planFile})`]: plan && clip(plan, LONGEST.plan),
    'Open tasks': items.map((item) => `- ${oneLine(item, LONGEST.item)}`).join('\n'),
    "The user's last requests, oldest first; earlier ones may be finished": requests
      .map((text) => clip(text, LONGEST.request).replace(/^/gm, '> '))
      .reverse()
      .join('\n\n'),
  };
  const parts = Object.entries(sections).flatMap(([title, body]) => (body ? `${title}:\n${body}` : []));
  return { summary: summarize(headline), text: parts.join('\n\n'), given: false };
}

function summarize(text: string): string {
  return oneLine(redact(text).slice(0, 1000), 100);
}
