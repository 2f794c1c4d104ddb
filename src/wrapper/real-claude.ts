import { readFileSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import * as v from 'valibot';
import which from 'which';
import { findClaude } from '../claude/command-line/binary.ts';
import { Failure } from '../system/errors.ts';
import { parseIfValid } from '../system/json.ts';

export type Program = { file: string; env: NodeJS.ProcessEnv };

const Trail = v.object({ within: v.string(), tried: v.array(v.string()) });
const LONGEST_SCRIPT = 16 * 1024;

/**
 * The first `claude` that does not lead back here. `again` is true if a wrapper has started this one, through a script
 * that did not show it.
 */
export function findRealClaude(configured: string | undefined): Program & { again: boolean } {
  // Claude Code sets these for what it starts, so a trail laid under other values did reach the real one.
  const within = `${process.env.CLAUDECODE}/${process.env.CLAUDE_PID}`;
  const trail = parseIfValid(Trail, process.env.OVERTIME_WRAP_TRAIL);
  const tried = trail?.within === within ? trail.tried : [];
  const leadsBack = (file: string): boolean => tried.includes(resolve(file)) || callsWrap(file);

  const folders = (process.env.PATH ?? '').split(delimiter).filter((path) => {
    const found = which.sync('claude', { path: path || '.', nothrow: true });
    return found && !leadsBack(found);
  });
  // An empty path would stand for the whole of PATH.
  const file = findClaude(configured, configured ? undefined : (folders[0] ?? '/dev/null') || '.');
  if (leadsBack(file))
    throw new Failure(`${file} runs overtime-ctl wrap again. Set CLAUDE_RESUME_BIN to the real claude.`);
  const env = { ...process.env, OVERTIME_WRAP_TRAIL: JSON.stringify({ within, tried: [...tried, file] }) };
  return { file, env, again: tried.length > 0 };
}

function callsWrap(file: string): boolean {
  return statSync(file).size < LONGEST_SCRIPT && /^[^#\n]*overtime-ctl['"]? +wrap\b/m.test(readFileSync(file, 'utf8'));
}
