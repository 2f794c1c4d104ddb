import * as v from 'valibot';
import { SECOND } from './clock.ts';
import { processTable } from './process-table.ts';
import { waitFor } from './wait.ts';

/** One process, told apart from any that gets its pid later, in this boot or another. */
export const ProcessId = v.object({ pid: v.pipe(v.number(), v.integer(), v.minValue(1)), start: v.string() });
export type ProcessId = v.InferOutput<typeof ProcessId>;

/** Undefined if there is no such process, or only its zombie. */
export function identify(pid: number): ProcessId | undefined {
  const start = Number.isInteger(pid) && pid > 0 ? processTable.startOf(pid) : undefined;
  return start === undefined ? undefined : { pid, start };
}

export function isAlive({ pid, start }: ProcessId): boolean {
  return identify(pid)?.start === start;
}

/** Ends every process that a job's run started, however it has detached itself since, and waits until all are gone. */
export async function stopMarked(jobId: string, graceMs: number): Promise<void> {
  const found = new Map<number, ProcessId>();
  const sweep = (name: NodeJS.Signals): boolean => {
    for (const [pid, known] of found) if (!isAlive(known)) found.delete(pid);
    for (const pid of markedFamily(jobId, [...found.keys()]).keys()) {
      // A second TERM tells some programs to skip their clean-up.
      if (found.has(pid) && name === 'SIGTERM') continue;
      const target = identify(pid);
      if (target && signal(pid, name)) found.set(pid, target);
    }
    return found.size === 0;
  };
  if (await waitFor(() => sweep('SIGTERM'), graceMs, 50)) return;
  await waitFor(() => sweep('SIGKILL'), 10 * SECOND, 50);
}

/**
 * The command lines of a job's processes that have got away from `main`, without their own children. Where `isWrapper`
 * holds, the children are given instead.
 */
export function detachedCommands(
  jobId: string,
  main: number | undefined,
  isWrapper: (command: string) => boolean,
): string[] {
  const family = markedFamily(jobId, []);
  const describe = (pid: number): string[] => {
    const command = processTable.commandOf(pid).trim();
    if (!isWrapper(command)) return command ? [command] : [];
    return [...family].flatMap(([child, parent]) => (parent === pid ? describe(child) : []));
  };
  return [...family].flatMap(([pid, parent]) => (pid === main || family.has(parent) ? [] : describe(pid)));
}

/** False if the process has gone or is not this user's. */
export function signal(pid: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

export function descends(pid: number, ancestor: number): boolean {
  return lineage(pid, processTable.list('')).has(ancestor);
}

/** Marked processes, those `known` from before, and their descendants, each with its parent; never this process or its ancestors. */
function markedFamily(jobId: string, known: number[]): Map<number, number> {
  const rows = processTable.list(`OVERTIME_JOB=${jobId}`).filter(({ pid }) => pid !== process.pid);
  const children = new Map<number, number[]>(rows.map(({ parent }) => [parent, []]));
  for (const { pid, parent } of rows) children.get(parent)?.push(pid);
  const family = new Set([...known, ...rows.filter(({ marked }) => marked).map(({ pid }) => pid)]);
  for (const pid of family) for (const child of children.get(pid) ?? []) family.add(child);

  for (const pid of lineage(process.ppid, rows)) family.delete(pid);
  return new Map(rows.filter(({ pid }) => family.has(pid)).map(({ pid, parent }) => [pid, parent]));
}

/** A process and all its ancestors. */
function lineage(pid: number, rows: { pid: number; parent: number }[]): Set<number> {
  const parents = new Map(rows.map((row) => [row.pid, row.parent]));
  const line = new Set([pid]);
  for (const each of line) line.add(parents.get(each) ?? each);
  return line;
}
