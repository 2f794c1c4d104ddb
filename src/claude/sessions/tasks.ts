import { join } from 'node:path';
import * as v from 'valibot';
import { listDir, readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { tasksDir } from '../config/folders.ts';

const Task = v.object({ subject: v.string(), status: v.string() });

/** The subjects of the unfinished items on a session's task list, in order. */
export function openTasks(sessionId: string): string[] {
  const dir = tasksDir(sessionId);
  return listDir(dir)
    .filter((name) => /^\d+\.json$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .map((name) => parseIfValid(Task, readText(join(dir, name))))
    .flatMap((task) => (task && task.status !== 'completed' ? [task.subject] : []));
}
