import * as v from 'valibot';
import { jobFile } from '../state/paths.ts';
import { readText, writeOnce } from '../system/files.ts';
import { parseIfValid } from '../system/json.ts';

// A hook can stop only the agent that called it. This file stops the others, and tells the supervisor why.

export function haltRun(id: string, message: string): void {
  writeOnce(jobFile(id, 'halt.json'), JSON.stringify({ version: 1, message }));
}

export function runHalt(id: string): string | undefined {
  return parseIfValid(v.object({ message: v.string() }), readText(jobFile(id, 'halt.json')))?.message;
}
