import { NUMBER, tidy, unreadable } from './typed.ts';

const FORM = new RegExp(`^(${NUMBER}) ?(%|percent)?$`);

/** `20%` or `20`, as 0 to 100. */
export function parsePercent(text: string): number {
  const [, digits, sign] = FORM.exec(tidy(text)) ?? [];
  const value = Number(digits);
  // A bare 0.2 could mean a fifth, or a fifth of one percent.
  if (value <= 100 && (sign || value === 0 || value >= 1)) return value;
  throw unreadable(text, 'a percentage', 'Give one from 0% to 100%, such as 20%.');
}
