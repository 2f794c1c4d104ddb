// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminal output is made of them

const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*([@-~])|[\]P_^X][^\x07\x1b\n]*\x07?|[ -/]*[0-~])/g;
const FENCE = /^(```|~~~)(?!.*```)|<<-? ?['"]?([A-Z_]{2,20})['"]?(?: |$)/;
const RULE = /^[╭╰┌└├]?[─━═╌-]{3}/;
const MARK = /^(?:[⎿⏺●⚠✗✘✖×⏸⏳⛔❌]\ufe0f? ?)+/u;
const SPEAKER = /^[⏺●⎿❯>]/;
/** Subagents, which are drawn the same way under any name, are left out: their result can be a limit. */
const TOOL_CALL = /^[⏺●] (?:(?:Bash|Read|Search|Grep|Write|Update|Edit|(?:Web ?)?(?:Fetch|Search))\(|.*\(MCP\))/;
const OUTCOME = /\b(fail(ed|ure)|exit(ed)?|terminated|stderr|stdout)\b|^(\w+ ){0,2}(error|result|output):$/i;
const LONGEST_LINE = 1000;
const MOST_WRAPS = 8;

/** Terminal output as lines. Claude Code draws spaces and line breaks as cursor moves. */
export function plainLines(text: string): string[] {
  return text
    .replace(/\r+\n?/g, (breaks) => (breaks.endsWith('\n') ? '\n' : '\r'))
    .replace(ESCAPE, (_code, final = '_') => ('CG'.includes(final) ? ' ' : 'ABEFHdf'.includes(final) ? '\r' : ''))
    .replace(/[\0-\x08\x0e-\x1f\u200b-\u200f\ufeff]/g, '')
    .split(/\r+\n?|\n/);
}

/**
 * For each line where Claude Code itself may be speaking, that line and those it may have wrapped onto.
 * Code blocks, tool output and the inside of someone's message get no entry.
 */
export function passages(lines: string[]): Map<number, string[]> {
  const rows = lines.map((line) => line.slice(0, LONGEST_LINE).replace(/^\s*[│┃║]|[│┃║]\s{0,9}$/g, ''));
  const texts = rows.map(normalize);
  const found = new Map<number, string[]>();
  const code = codeLines(texts);
  let speaker = '';
  let previous = '';
  texts.forEach((text, index) => {
    if (!text) return;
    const marked = MARK.test(text);
    const inside = speaker !== '' && /^\s/.test(rows[index] ?? '');
    const quoted = marked ? text.startsWith('⎿') && TOOL_CALL.test(speaker) : inside || introduces(previous);
    if (!code.has(index) && !quoted) found.set(index, [text.replace(MARK, ''), ...wrapped(texts, index)]);
    if (SPEAKER.test(text)) speaker = text;
    else if (!inside || RULE.test(text)) speaker = '';
    previous = text;
  });
  return found;
}

export function normalize(text: string): string {
  return text
    .replace(/\s+/g, ' ')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[∙•⋅]|Â·/g, '·')
    .trim();
}

/** Fenced blocks and here-documents. One that never closes was cut short, and must not hide what follows it. */
function codeLines(texts: string[]): Set<number> {
  const lastSeen = new Map(texts.map((text, index) => [text, index]));
  const code = new Set<number>();
  let closer: string | undefined;
  texts.forEach((text, index) => {
    if (closer) {
      code.add(index);
      if (text === closer) closer = undefined;
      return;
    }
    const [, fence, word = fence] = FENCE.exec(text) ?? [];
    if (word && (lastSeen.get(word) ?? 0) > index) closer = word;
  });
  return code;
}

/** A line that ends in a colon is about to quote something, unless it reports how a run ended. */
function introduces(line: string): boolean {
  return line.endsWith(':') && !OUTCOME.test(line);
}

function wrapped(texts: string[], index: number): string[] {
  const next = texts.slice(index + 1, index + 1 + MOST_WRAPS);
  if (next[0] === '' && /^(· )?resets /i.test(next[1] ?? '')) next.shift();
  const end = next.findIndex((text) => !/^[\w·(/"'—–-]/.test(text) || RULE.test(text));
  return end < 0 ? next : next.slice(0, end);
}
