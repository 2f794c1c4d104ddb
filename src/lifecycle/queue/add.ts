import { randomUUID } from 'node:crypto';
import { launchIn } from '../../claude/command-line/launch.ts';
import { billingOf } from '../../claude/login/billing.ts';
import { worktreeAround } from '../../claude/sessions/find-session.ts';
import type { Session } from '../../claude/sessions/session.ts';
import { readActivity } from '../../claude/transcript/activity.ts';
import { activeLimit } from '../../jobs/active-limit.ts';
import { readNote } from '../../jobs/session-notes.ts';
import { historyOf } from '../../run/briefing/task.ts';
import type { Scheduled } from '../schedule/arm.ts';
import type { JobRequest } from '../schedule/draft-job.ts';
import { scheduleJob } from '../schedule/schedule.ts';
import { sessionIn } from './conversation.ts';

export type TaskRequest = Omit<JobRequest, 'session'>;

/** Queues a task with a conversation of its own in `folder`. It is set up like the session that asked, if one did. */
export function addTask(request: TaskRequest, folder: string, asker?: Session, dryRun = false): Promise<Scheduled> {
  const session = sessionIn(folder, randomUUID());
  const like = asker ? setupOf(asker, request.live, folder) : { fresh: { folder } };
  return scheduleJob({ ...request, ...like, session }, dryRun);
}

function setupOf(asker: Session, live: JobRequest['live'], cwd: string): Partial<JobRequest> {
  const history = historyOf(asker);
  const { folder: opened, ...launch } = readNote(asker.id, 'launch') ?? { ...launchIn([], '/'), folder: undefined };
  const folder = worktreeAround(cwd) ?? opened ?? cwd;
  return {
    fresh: {
      folder,
      launch,
      addedDirs: history.addedDirs,
      billing: billingOf(history),
      model: history.model,
      effort: history.effort,
    },
    limit: activeLimit(readActivity(asker.transcript), Date.now()),
    live: { ...live, permissionMode: live?.permissionMode ?? history.mode?.name },
  };
}
