import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unlessMissing } from '../system/files.ts';
import { tryJson } from '../system/json.ts';
import { claudePid } from './own-process.ts';

const PATH_FLAGS = ['--settings', '--mcp-config', '--plugin-dir'];
const GRANTS = /^--allowed(Tools|-tools)/;
const MOST_WORDS = 300;

/** The arguments of the Claude Code that started this hook. */
export function claudeArguments(cwd: string): string[] {
  const pid = claudePid();
  if (!pid) return [];
  if (process.platform === 'linux') {
    const line = unlessMissing(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
    return line?.split('\0').slice(1, -1) ?? [];
  }
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  return unjoin(spawnSync('/bin/ps', ['-ww', '-o', 'args=', '-p', pid], { encoding: 'utf8' }).stdout ?? '', cwd);
}

/**
 * Recovers arguments that ps has joined with spaces. A prompt's words then look like flags, so a grant is never taken
 * from them, and a path or inline JSON only where the words make a file that exists or JSON that parses.
 */
export function unjoin(line: string, cwd: string): string[] {
  const words = line
    .trim()
    .split(' ')
    .flatMap((word) => /^(--[\w-]+)=(.+)$/.exec(word)?.slice(1) ?? [word]);
  const args: string[] = [];
  let takesPath = false;
  for (let index = 1; index < words.length; ) {
    const word = words[index] ?? '';
    if (word.startsWith('-')) {
      takesPath = PATH_FLAGS.includes(word);
      args.push(GRANTS.test(word) ? '--ignored' : word);
      index++;
      continue;
    }
    const fits = (text: string): boolean => {
      if (!takesPath) return text.split('(').length <= text.split(')').length;
      return text.startsWith('{') ? text.endsWith('}') && tryJson(text) !== undefined : existsSync(resolve(cwd, text));
    };
    const length = wordsThatFit(words.slice(index, index + MOST_WORDS), fits);
    args.push(length ? words.slice(index, index + length).join(' ') : '--ignored');
    if (!length) takesPath = false;
    index += length || 1;
  }
  return args.filter(Boolean);
}

function wordsThatFit(words: string[], fits: (text: string) => boolean): number {
  return words.findIndex((_word, last) => fits(words.slice(0, last + 1).join(' '))) + 1;
}
