import { readdirSync, readFileSync, statSync } from 'node:fs';
import { codeOf } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { hasSecretName } from './files.ts';
import { learn } from './known.ts';
import { findByForm } from './text.ts';
import { hasRandomPart, isOpaque, isPlaceholder } from './values.ts';
import { isLikelySecret, isSecretVariable } from './variables.ts';

const DEPTH = 4;
const MOST_FOLDERS = 500;
const MOST_FILES = 200;
const CONFIGURATION = /(\.(ya?ml|json|toml|ini|cfg|conf|properties)|\.npmrc)$/;
const LARGEST_FILE = 64 * 1024;
const MOST_PER_FILE = 100;
const LONGEST = 300;
const NOT_THE_USERS = /^(node_modules|vendor|target|dist|build|venv|__pycache__|\.(?!secrets$|aws$|config$).*)$/;

/** When each file was last written, as of reading it. */
const read = new Map<string, number>();

export function learnVariables(env: NodeJS.ProcessEnv): void {
  for (const [name, value = ''] of Object.entries(env)) {
    if (!isSecretVariable(name, value)) continue;
    if (value.length <= LONGEST) learn(name, value, isLikelySecret(name, value));
    learnText(value, true);
    learnRandomWords(value);
  }
}

/** Learns the secrets that a text gives away by their form or their label, as the agent may later quote them bare. */
export function learnText(text: string, evenPossible = false): void {
  for (const { start, end, likely } of findByForm(text)) {
    const value = text.slice(start, end).replace(/[.)]$/, '');
    if (value.length > LONGEST || !(likely || (evenPossible && !isPlaceholder(value)))) continue;
    learn('secret', value, evenPossible && likely && isOpaque(value));
  }
}

/** Learns what the project's secret-looking files and its configuration hold, nearest the top first. */
export function learnProject(top: string, depth = top === homeDir() ? 0 : DEPTH): void {
  const folders = [{ prefix: '', level: 0 }];
  let configurations = 0;
  for (const { prefix, level } of folders) {
    for (const entry of ifReadable(() => readdirSync(`${top}/${prefix}`, { withFileTypes: true })) ?? []) {
      const path = prefix + entry.name;
      if (!entry.isDirectory()) {
        if (hasSecretName(path) || (CONFIGURATION.test(path) && configurations++ < MOST_FILES)) learnFile(top, path);
      } else if (level < depth && folders.length < MOST_FOLDERS && !NOT_THE_USERS.test(entry.name)) {
        folders.push({ prefix: `${path}/`, level: level + 1 });
      }
    }
  }
}

export function learnFile(top: string, path: string): void {
  const text = ifReadable(() => readIfChanged(`${top}/${path}`)) ?? '';
  const allSecret = hasSecretName(path);
  learnText(text, allSecret);
  if (!allSecret) return;
  // An import would slow every hook that can blank a text.
  const { parseEnv } = process.getBuiltinModule('node:util');
  // Line by line: a value that is overridden or commented out is as secret, and Node misreads a line after a blank one.
  for (const line of text.split(/[\r\n]/)) {
    const variables = Object.entries(parseEnv(line.replace(/^[\s#]+/, '')));
    learnVariables(Object.fromEntries(variables.filter(([name]) => /^\w{1,64}$/.test(name) && !hasRandomPart(name))));
  }
  learnRandomWords(text);
}

function readIfChanged(path: string): string | undefined {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size === 0 || stats.size > LARGEST_FILE || read.get(path) === stats.mtimeMs)
    return undefined;
  read.set(path, stats.mtimeMs);
  return readFileSync(path, 'utf8');
}

function learnRandomWords(text: string): void {
  const words = text.match(/[\w+/.~-]{16,}/g)?.filter((word) => word.length <= LONGEST && hasRandomPart(word));
  for (const word of words?.slice(0, MOST_PER_FILE) ?? []) learn('secret', word);
}

function ifReadable<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (!codeOf(error)) throw error;
    return undefined;
  }
}
