import { learnVariables } from './learn.ts';
import { mapStrings } from './strings.ts';
import { findSecrets } from './text.ts';

/** Fields that say where or which, and that programs read back. */
const IDENTIFIER =
  /(^|\.)(id|sessionId|type|state|project|top|transcript|claude|configDir|folder|branch(\.(name|from))?|checkout|continues|head|base|sha|snapshot|fingerprint|path|(addedDirs|writable|leftOut|unsaved)\.\d+)$/;

let knowsOwnVariables = false;

/**
 * Blanks out the secrets in a text: those that show by their form, and those that this process has learnt. Call it
 * before clipping, as half a secret may no longer be recognised.
 */
export function redact(text: string): string {
  if (!knowsOwnVariables) learnVariables(process.env);
  knowsOwnVariables = true;
  const found = [...findSecrets(text)];
  let shown = '';
  let from = 0;
  for (const { start, end, name } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (start >= from) shown += `${text.slice(from, start)}[${name}]`;
    from = Math.max(from, end);
  }
  return shown + text.slice(from);
}

/** The same for every text in a record. `onBlank` is told of each that held a secret. */
export function redactRecord<T>(record: T, onBlank?: (path: string, whole: string) => void): T {
  return mapStrings(record, (text, path) => {
    const shown = IDENTIFIER.test(path) ? text : redact(text);
    if (shown !== text) onBlank?.(path, text);
    return shown;
  });
}
