export type Options = {
  operands: string[];
  /** The words after `--`, which also end `operands`; undefined if there is no `--`. */
  afterDashes: string[] | undefined;
  /** Whether any of these space-separated options was given. */
  has(names: string): boolean;
  values(names: string): string[];
};

/** Reads arguments as GNU programs do. `valued` lists the options that take a value: `-C --git-dir`. */
export function readOptions(args: string[], valued = ''): Options {
  return read(args, valued, false);
}

/** As `readOptions`, but the first operand ends the options, as for a program that starts another. */
export function readLeadingOptions(args: string[], valued = ''): Options {
  return read(args, valued, true);
}

/** A lookup table whose keys each list one or more space-separated names. */
export function byName<T>(rows: Record<string, T>): Map<string, T> {
  const table = new Map<string, T>();
  for (const names in rows) for (const name of names.split(' ')) table.set(name, rows[names] as T);
  return table;
}

function read(args: string[], valued: string, leadingOnly: boolean): Options {
  const takesValue = valued.split(' ');
  const given: { name: string; value: string }[] = [];
  const operands: string[] = [];
  let at = 0;
  for (; at < args.length && args[at] !== '--'; at++) {
    const arg = args[at] ?? '';
    if (arg.startsWith('--') || takesValue.includes(arg.length > 1 ? arg : ' ')) {
      const [name = '', ...value] = arg.split('=');
      given.push({
        name,
        value: value.length === 0 && takesValue.includes(name) ? (args[++at] ?? '') : value.join('='),
      });
    } else if (arg.length > 1 && arg.startsWith('-')) {
      for (let letter = 1; letter < arg.length; letter++) {
        const name = `-${arg[letter]}`;
        const last = takesValue.includes(name);
        given.push({ name, value: last ? arg.slice(letter + 1) || (args[++at] ?? '') : '' });
        if (last) break;
      }
    } else if (leadingOnly) break;
    else operands.push(arg);
  }
  const afterDashes = args[at] === '--' ? args.slice(at + 1) : undefined;
  const seen = new Set(given.map(({ name }) => name));
  const values = (names: string): string[] => {
    const wanted = names.split(' ');
    return given.filter(({ name }) => wanted.includes(name)).map(({ value }) => value);
  };
  return {
    operands: operands.concat(afterDashes ?? args.slice(at)),
    afterDashes,
    has: (names) => names.split(' ').some((name) => seen.has(name)),
    values,
  };
}
