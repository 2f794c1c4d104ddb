import { readText } from '../../system/files.ts';
import { parseIfValid } from '../../system/json.ts';
import { isAlive, ProcessId } from '../../system/processes.ts';
import { setupFile } from '../setup.ts';

export function liveWaiter(id: string): ProcessId | undefined {
  const waiter = parseIfValid(ProcessId, readText(setupFile(id, 'waiter.json')));
  return waiter && isAlive(waiter) ? waiter : undefined;
}
