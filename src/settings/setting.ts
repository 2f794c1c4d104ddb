import type { Kind } from './kinds.ts';

export type Setting<T, Default = T | undefined> = {
  kind: Kind<T>;
  default: Default;
  about: string;
  variable?: string;
  /** The stricter of two values. A repository may set only the keys that have this. */
  stricter?(mine: T, theirs: T): T;
};

export type Table = Record<string, Setting<unknown>>;
export type ValuesOf<T extends Table> = { [K in keyof T]: T[K]['default'] };

type Extras<T> = Pick<Setting<T>, 'variable' | 'stricter'>;

export function setting<T>(
  of: Kind<T>,
  initial: NoInfer<T>,
  about: string,
  extras?: Extras<NoInfer<T>>,
): Setting<T, T> {
  return { kind: of, default: initial, about, ...extras };
}

export function optional<T>(of: Kind<T>, about: string, extras?: Extras<NoInfer<T>>): Setting<T> {
  return { kind: of, default: undefined, about, ...extras };
}

/** Case, dashes and underscores do not matter: `max-retries` is `maxRetries`. */
export function keyIn<T extends Table>(table: T, typed: string): (keyof T & string) | undefined {
  const plain = typed.toLowerCase().replace(/[-_\s]/g, '');
  return Object.keys(table).find((key) => key.toLowerCase() === plain);
}
