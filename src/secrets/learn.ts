import { readdirSync, readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { codeOf } from '../system/errors.ts';
import { homeDir } from '../system/folders.ts';
import { withoutBom } from '../system/text.ts';
import { hasSecretName } from './files.ts';
import { learn } from './known.ts';
import { findSecrets } from './text.ts';
import { hasRandomPart, isPlaceholder } from './values.ts';
import { isSecretVariable } from './variables.ts';

const DEPTH = 4;
const MOST_FOLDERS = 500;
const LARGEST_FILE = 64 * 1024;
const MOST_PER_FILE = 100;
const LONGEST = 300;
const NOT_THE_USERS = /^(node_modules|vendor|target|dist|build|venv|__pycache__|\.(?!secrets$|aws$|config$).*)$/;

export function learnVariables(env: NodeJS.ProcessEnv): void {
  for (const [name, value = ''] of Object.entries(env)) {
    if (!isSecretVariable(name, value)) continue;
    if (value.length <= LONGEST) learn(name, value);
    learnText(value, true);
    learnRandomWords(value);
  }
}

/** Learns the secrets that a text gives away by their form or their label, as the agent may later quote them bare. */
export function learnText(text: string, evenPossible = false): void {
  for (const { start, end, likely } of findSecrets(text)) {
    const value = text.slice(start, end).replace(/[.)]$/, '');
    if (value.length <= LONGEST && (likely || (evenPossible && !isPlaceholder(value)))) learn('secret', value);
  }
}

/** Learns what the project's secret-looking files hold, nearest the top first. */
export function learnProject(top: string, depth = top === homeDir() ? 0 : DEPTH): void {
  const folders = [{ prefix: '', level: 0 }];
  for (const { prefix, level } of folders) {
    for (const entry of ifReadable(() => readdirSync(`${top}/${prefix}`, { withFileTypes: true })) ?? []) {
      const path = prefix + entry.name;
      if (!entry.isDirectory()) {
        if (hasSecretName(path)) ifReadable(() => learnFile(`${top}/${path}`));
      } else if (level < depth && folders.length < MOST_FOLDERS && !NOT_THE_USERS.test(entry.name)) {
        folders.push({ prefix: `${path}/`, level: level + 1 });
      }
    }
  }
}

function learnFile(path: string): void {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size === 0 || stats.size > LARGEST_FILE) return;
  const text = withoutBom(readFileSync(path, 'utf8'));
  const variables = Object.entries(parseEnv(text)).filter(([name]) => /^\w{1,64}$/.test(name));
  learnVariables(Object.fromEntries(variables.filter(([name]) => !hasRandomPart(name))));
  learnText(text, true);
  learnRandomWords(text);
}

function learnRandomWords(text: string): void {
  const words = text.match(/[\w+/.~-]{16,}/g)?.filter((word) => word.length <= LONGEST && hasRandomPart(word));
  for (const word of words?.slice(0, MOST_PER_FILE) ?? []) learn('secret', word);
}

function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!codeOf(error)) throw error;
    return undefined;
  }
}
