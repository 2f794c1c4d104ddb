/** One row of the screen. `solid` is its text without faint cells, and without the cursor that stands on one. */
export type ScreenRow = { text: string; solid: string };

/** What keys would reach now. `top` is the row at which the conversation ends. */
export type Focus = { on: 'empty-prompt' | 'draft' | 'limit-menu' | 'menu' | 'unknown'; top: number };

const RULE = /^[╭╰]?─{3}/;
const PROMPT = /^(?:│ )?[❯>!#](?:\s|$)/;
const CHOICE = /^[│\s]*[❯>›]\s*\d+\.\s|\benter to (confirm|select)\b/i;
const WAIT_CHOICE = /^[│\s❯>›]*(\d+\.\s*)?(stop and )?wait for limit to reset/i;

export function focusOf(rows: ScreenRow[]): Focus {
  const texts = rows.map(({ text }) => text);
  const isRule = (row: number): boolean => RULE.test(texts[row] ?? '');
  const lastRule = texts.findLastIndex((text) => RULE.test(text));
  const box = texts.findLastIndex((text, row) => row < lastRule && PROMPT.test(text) && isRule(row - 1));
  const below = texts.slice(box + 1);
  // The heading proves nothing: unrelated menus share it.
  if (below.some((text) => CHOICE.test(text))) {
    return { on: below.some((text) => WAIT_CHOICE.test(text)) ? 'limit-menu' : 'menu', top: rows.length };
  }
  if (box < 0) return { on: 'unknown', top: rows.length };
  // The list of agents has a prompt too, which starts another session.
  if (/new session/i.test(texts[box] ?? '')) return { on: 'menu', top: box - 1 };
  const empty =
    /^[│\s]*[❯>]?[│\s]*$/.test(rows[box]?.solid ?? '') && /^[│\s]*[❯>]/.test(texts[box] ?? '') && isRule(box + 1);
  return { on: empty ? 'empty-prompt' : 'draft', top: box - 1 };
}

/** A prompt that was sent, or a reply. */
export function isTurn(text: string): boolean {
  return /^[❯>●⏺]\s+[^\s\d]/.test(text);
}
