import { findSecrets } from './text.ts';

/** Blanks out every secret in a text. Call it before clipping: half a secret is no longer recognised. */
export function redact(text: string): string {
  let shown = '';
  let from = 0;
  for (const { start, end } of [...findSecrets(text)].sort((a, b) => a.start - b.start)) {
    if (start >= from) shown += `${text.slice(from, start)}[secret]`;
    from = Math.max(from, end);
  }
  return shown + text.slice(from);
}
