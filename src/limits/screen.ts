// biome-ignore-all lint/suspicious/noControlCharactersInRegex: terminal output is made of them

const ESCAPE = /\x1b(?:\[[0-?]*[ -/]*([@-~])|[\]P_^X][^\x07\x1b\n]*\x07?|[ -/]*[0-~])/g;
const FENCE = /^(```|~~~)(?!.*```)|<<-? ?['"]?([A-Z_]{2,20})['"]?(?: |$)/;
const RULE = /^[╭╰┌└├]?[─━═╌-]{3}/;
const MARK = /^(?:[⎿⏺●⚠✗✘✖×⏸⏳⛔❌]\ufe0f? ?)+/u;
const SPEAKER = /^[⏺●⎿❯>]/;
/** Subagents, which are drawn the same way under any name, are left out: their result can be a limit. */
const TOOL_CALL = /^[⏺●] (?:(?:Bash|Read|Search|Grep|Write|Update|Edit|(?:Web ?)?(?:Fetch|Search))\(|.*\(MCP\))/;
const OUTCOME = /\b(fail(ed|ure)|exit(ed)?|terminated|stderr|stdout)\b|^(\w+ ){0,2}(error|result|output):$/i;
const IMAGINED = /\b(expected|example|sample|typical|desired|mock(ed)?|fake)\b/i;
/** Some fonts and terminals have no ⎿, and show one of these in its place. */
const ELBOW = /^( {2})[└⌊L](?=\s)/;
/** The line under the prompt box. Older versions put the limit at its right edge. */
const FOOTER = /^\s*(?:\? for shortcuts|⏵⏵ \w|⏸ plan mode).{0,60}?\s{2,}(?=\S)/;
const LONGEST_SCREEN = 256 * 1024;
const LONGEST_LINE = 1000;
const MOST_WRAPS = 8;

/** The end of terminal output, as lines. Claude Code draws spaces and line breaks as cursor moves. */
export function plainLines(text: string): string[] {
  const lines = text
    .slice(-LONGEST_SCREEN)
    .replace(/\r+\n?/g, (breaks) => (breaks.endsWith('\n') ? '\n' : '\r'))
    .replace(ESCAPE, (_code, final = '_') => ('CG'.includes(final) ? ' ' : 'ABEFHdf'.includes(final) ? '\r' : ''))
    .replace(/[\0-\x08\x0e-\x1f\u200b-\u200f\ufeff]/g, '')
    .split(/\r+\n?|\n/);
  // A line that has lost its start could pass for a message that it only mentions.
  return text.length > LONGEST_SCREEN ? lines.slice(1) : lines;
}

/**
 * For each line where Claude Code itself may be speaking, that line and those it may have wrapped onto.
 * Code blocks, tool output and the inside of someone's message get no entry.
 */
export function passages(lines: string[]): Map<number, string[]> {
  const rows = lines.map((line) =>
    line
      .slice(0, LONGEST_LINE)
      .replace(/^\s*[│┃║]|[│┃║]\s{0,9}$/g, '')
      .replace(ELBOW, '$1⎿')
      .replace(FOOTER, '  '),
  );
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

/** A line that ends in a colon is about to quote something, unless it reports how a real run ended. */
function introduces(line: string): boolean {
  return line.endsWith(':') && (!OUTCOME.test(line) || IMAGINED.test(line));
}

function wrapped(texts: string[], index: number): string[] {
  const next = texts.slice(index + 1, index + 1 + MOST_WRAPS);
  if (next[0] === '' && /^(· )?resets /i.test(next[1] ?? '')) next.shift();
  const end = next.findIndex((text) => !/^[\w·(/"'—–-]/.test(text) || RULE.test(text));
  return end < 0 ? next : next.slice(0, end);
}
