import { randomUUID } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { claudeDir } from '../claude/config/folders.ts';
import { projectFolder } from '../claude/sessions/find-session.ts';
import { readEvents } from '../jobs/events.ts';
import { hasEnded } from '../jobs/store.ts';
import { readVerdict } from '../jobs/verdict.ts';
import type { Scheduled } from '../lifecycle/schedule/arm.ts';
import { type Draft, draftJob } from '../lifecycle/schedule/draft-job.ts';
import { MINUTE, SECOND } from '../system/clock.ts';
import { writeAtomic } from '../system/files.ts';
import { packageFile } from '../system/folders.ts';
import { waitFor } from '../system/wait.ts';
import { type Finding, ok, problem } from './finding.ts';
import { withTrialJob } from './trial-job.ts';

const TASK = 'This is a test of the connection, and there is no work to do. Say that you are done.';
const PATIENCE = 3 * MINUTE;

/** Runs a real job on a throwaway session: one request to the cheapest model, with no tools. */
export async function checkLive(): Promise<Finding[]> {
  const id = randomUUID();
  const traces = [join(claudeDir(), 'session-env', id)];
  try {
    return await withTrialJob((scratch) => {
      const project = join(scratch, 'project');
      traces.push(projectFolder(project));
      return draftTiny(id, project);
    }, awaitReply);
  } finally {
    for (const path of traces) rmSync(path, { recursive: true, force: true });
  }
}

async function draftTiny(id: string, project: string): Promise<Draft> {
  const now = Date.now();
  const session = { id, transcript: join(projectFolder(project), `${id}.jsonl`) };
  const message = { role: 'user', content: TASK };
  const row = {
    type: 'user',
    uuid: id,
    parentUuid: null,
    sessionId: id,
    cwd: project,
    message,
    timestamp: new Date(now - SECOND),
  };
  mkdirSync(project);
  writeAtomic(session.transcript, `${JSON.stringify(row)}\n`);
  const request = { session, when: now, until: now + PATIENCE, task: TASK, sandbox: false, live: { model: 'haiku' } };
  const draft = await draftJob({ ...request, origin: 'asked' }, now);
  draft.job.setup.launch.flags = [
    '--system-prompt=Be brief.',
    '--tools=',
    '--strict-mcp-config',
    '--disable-slash-commands',
  ];
  return draft;
}

/** Only the first attempt counts: a job would wait out a limit or an outage, and try again. */
async function awaitReply({ job }: Scheduled, interrupt: AbortSignal): Promise<Finding[]> {
  await waitFor(() => hasEnded(job.id) || setbackOf(job.id) || interrupt.aborted, PATIENCE, 100);
  const verdict = readVerdict(job.id);
  if (verdict?.state === 'done') return [ok(`A ${job.scheduler} job sent one request, and Claude answered.`)];
  const why = verdict?.reason ?? setbackOf(job.id) ?? 'it took more than 3 minutes';
  const fix = `If \`claude -p hello\` works in this terminal, see ${packageFile('docs/install.md')}`;
  return [problem(`A ${job.scheduler} job got no answer (${why}). ${fix}`)];
}

/** Why the first attempt ended, once the job has gone on to another. */
function setbackOf(id: string): string | undefined {
  const events = readEvents(id);
  const end = events.find((event) => event.type === 'run-end');
  const goesOn = end && events.slice(events.indexOf(end)).some(({ type }) => type === 'wait' || type === 'run');
  return goesOn ? end.why : undefined;
}
