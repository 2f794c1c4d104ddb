import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { unlessMissing } from '../../system/files.ts';
import { tryJson } from '../../system/json.ts';
import { backgroundFlags } from '../background.ts';
import { claudePid } from './own-process.ts';

const PATH_FLAGS = ['--settings', '--mcp-config', '--plugin-dir'];
const GRANTS = /^--allowed(Tools|-tools)/;
const IGNORED = '--ignored';
const MOST_WORDS = 300;

/** The arguments of the Claude Code that started this hook. */
export function claudeArguments(cwd: string): string[] {
  const background = backgroundFlags();
  if (background) return background;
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
  const words = line.trim().split(' ').slice(1);
  const args: string[] = [];
  let flag = '';
  for (let index = 0; index < words.length; ) {
    const word = words[index] ?? '';
    const [joined = '', name] = /^(--[\w-]+)=/.exec(word) ?? [];
    if (word.startsWith('-')) flag = name ?? word;
    const fits = (text: string): boolean => {
      if (text.startsWith('-') && !joined) return true;
      const value = text.slice(joined.length);
      if (!PATH_FLAGS.includes(flag)) return value.split('(').length <= value.split(')').length;
      return value.startsWith('{')
        ? value.endsWith('}') && tryJson(value) !== undefined
        : existsSync(resolve(cwd, value));
    };
    const length = wordsThatFit(words.slice(index, index + MOST_WORDS), fits);
    if (length && !GRANTS.test(word)) args.push(words.slice(index, index + length).join(' '));
    // A flag that is left without its value would take the next word for it.
    else args.splice(args.length - Number(!joined && args.at(-1) === flag), 1, IGNORED);
    if (!length || joined) flag = '';
    index += length || 1;
  }
  return args.filter(Boolean);
}

function wordsThatFit(words: string[], fits: (text: string) => boolean): number {
  return words.findIndex((_word, last) => fits(words.slice(0, last + 1).join(' '))) + 1;
}
