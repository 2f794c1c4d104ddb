import type { Kind } from './values/kinds.ts';

export type Setting<T, Default = T | undefined> = {
  kind: Kind<T>;
  default: Default;
  about: string;
  variable?: string;
  /** The stricter of two values. A repository may set only the keys that have this. */
  stricter?(mine: T, theirs: T): T;
};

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
