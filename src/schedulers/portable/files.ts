import { jobFile } from '../../state/paths.ts';
import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { isAlive, ProcessId } from '../../system/processes.ts';

export function liveWaiter(id: string): ProcessId | undefined {
  const waiter = parseIfValid(ProcessId, readText(jobFile(id, 'waiter.json')));
  return waiter && isAlive(waiter) ? waiter : undefined;
}
