/** Makes text from an agent, a repository or a file name safe to print: control codes show instead of acting. */
export function printable(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, (code) =>
      code < ' ' ? String.fromCharCode(0x2400 + code.charCodeAt(0)) : '\ufffd',
    );
}

/** Printable, on one line, and at most `width` characters. */
export function oneLine(text: string, width: number): string {
  return clip(printable(text.replace(/\s+/g, ' ').trim()), width);
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}

export function withoutBom(text: string): string {
  return text[0] === '\ufeff' ? text.slice(1) : text;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** `a, b and 3 more`. */
export function someOf(names: string[], most: number): string {
  return names.slice(0, most).join(', ') + (names.length > most ? ` and ${names.length - most} more` : '');
}

/** `1 commit`, `3 commits`. */
export function count(number: number, noun: string): string {
  return `${number} ${noun}${number === 1 ? '' : 's'}`;
}

/** One word for a POSIX shell, whatever it holds. */
export function shellQuote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}
