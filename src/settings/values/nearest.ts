import { closest } from 'fastest-levenshtein';

/** The choice most like what was typed: one that contains it, else the fewest edits away. */
export function nearest(typed: string, choices: readonly string[]): string {
  const plain = (text: string): string => text.toLowerCase().replace(/[-_ ]/g, '');
  const wanted = plain(typed.slice(0, 64));
  const names = choices.map(plain);
  const containing = names.filter((name) => name.includes(wanted));
  return choices[names.indexOf(closest(wanted, containing.length ? containing : names))] as string;
}
