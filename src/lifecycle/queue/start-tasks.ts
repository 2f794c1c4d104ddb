import { contenders } from '../../jobs/contenders.ts';
import { reserveReached } from '../../jobs/decide/caps.ts';
import { nightAround } from '../../jobs/decide/night.ts';
import { inTurn, isTask, sameLogin, type Task } from '../../jobs/decide/turn.ts';
import { recordEvent } from '../../jobs/events.ts';
import { isParked } from '../../jobs/parking.ts';
import { hasEnded, readJob, saveJob } from '../../jobs/store.ts';
import { jobFile, stateFile } from '../../state/paths.ts';
import { writeAtomic } from '../../system/files.ts';
import { withLock } from '../../system/lock.ts';
import { readWindows } from '../../usage/windows.ts';
import { frontRank } from './place.ts';
import { finishParking, passTurn, withQueueLock } from './turns.ts';

/** `lifted` names the caps that had been reached already, and would have stopped them again at once. */
export type Started = { ids: string[]; lifted: string[] };

/** Makes tasks that have not begun due now. One that is named goes to the front; with none, all keep their order. */
export async function startTasks(named?: string): Promise<Started> {
  const now = Date.now();
  const lifted = new Set<string>();
  const ids = await withQueueLock(async () => {
    const tasks = inTurn(contenders(), now).filter(isTask);
    const wanted = tasks.filter(({ id, run, arming }) => (named ? id === named : !arming) && !run);
    const newNight = `${wanted[0]?.id}-${now}`;
    const started: string[] = [];
    for (const { id, stopped } of wanted) {
      const task = await takeOffTimer(id);
      if (!task) continue;
      const going = tasks.filter((other) => !other.stopped && sameLogin(other, task));
      const night = stopped ? (nightAround(now, going) ?? newNight) : task.queue.night;
      const queue = { ...task.queue, at: now, night, rank: named ? frontRank(tasks) : task.queue.rank };
      const terms = { ...task.terms };
      if (terms.until && terms.until <= now) lift(terms, 'until');
      if (stopped && reserveReached(task, readWindows(now))) lift(terms, 'reserve');
      const phase = { state: 'queued', why: 'other tasks go first', seenAt: now } as const;
      saveJob({ ...task, queue, terms, phase, dueAt: now, namedWhen: true });
      recordEvent(id, { type: 'wait', until: now, why: 'you started it' });
      writeAtomic(jobFile(id, 'parked'), '');
      started.push(id);
    }
    return started;
  });
  await passTurn(now);
  return { ids, lifted: [...lifted] };

  function lift(terms: Task['terms'], cap: 'until' | 'reserve'): void {
    terms[cap] = undefined;
    lifted.add(`--${cap}`);
  }
}

/** Only a job's step writes its record while it has a timer. Nothing, if the task has begun or ended meanwhile. */
async function takeOffTimer(id: string): Promise<Task | undefined> {
  const free = await withLock(stateFile('claim'), () => {
    const { phase, run } = readJob(id);
    if (phase.state === 'running' || run || hasEnded(id)) return false;
    if (!isParked(id)) writeAtomic(jobFile(id, 'parked'), '');
    return true;
  });
  if (!free) return undefined;
  await finishParking(readJob(id));
  const task = readJob(id);
  return isTask(task) ? task : undefined;
}
