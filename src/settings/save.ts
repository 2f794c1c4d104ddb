import { statSync } from 'node:fs';
import { linkTarget, unlessMissing, writeAtomic } from '../system/files.ts';
import { withLock } from '../system/lock.ts';
import { configFile, readSettingsFile } from './file.ts';
import { keyFor, parseKey, settingOf } from './table.ts';

/** Checks the value and stores it in config.json. Other keys stay as they are, right or wrong. */
export async function saveSetting(name: string, text: string): Promise<void> {
  const key = parseKey(name);
  const { kind } = settingOf(key);
  const value = kind.parse(text);
  await editing((entries) => write({ ...without(entries, key), [key]: kind.json ? value : text.trim() }));
}

/** Removes a key from config.json, even a misspelt one. False if it was not there. */
export function unsetSetting(name: string): Promise<boolean> {
  return editing((entries) => {
    const rest = without(entries, Object.hasOwn(entries, name) ? name : parseKey(name));
    const changed = Object.keys(rest).length < Object.keys(entries).length;
    if (changed) write(rest);
    return changed;
  });
}

function editing<T>(edit: (entries: Record<string, unknown>) => T): Promise<T> {
  return withLock(linkTarget(configFile()), () => edit(readSettingsFile(configFile())));
}

function without(entries: Record<string, unknown>, key: string): Record<string, unknown> {
  return Object.fromEntries(Object.entries(entries).filter(([name]) => name !== key && keyFor(name) !== key));
}

function write(entries: Record<string, unknown>): void {
  const path = linkTarget(configFile());
  const mode = unlessMissing(() => statSync(path).mode & 0o777);
  writeAtomic(path, `${JSON.stringify({ version: 1, ...entries }, null, 2)}\n`, { mode });
}
