import { hash } from '../system/hash.ts';
import { isGuessable } from './values.ts';

/** Enough of a secret to recognise it where it is quoted, without its value. */
type Fingerprint = { name: string; head: string; length: number; digest: number; likely: boolean; guessable: boolean };

/** Where a secret lies in a text. One that is not `likely` is blanked in what is shown, but keeps no file out of a commit. */
export type Sighting = { start: number; end: number; name: string; likely: boolean };

const SHORTEST = 8;
const MOST = 2000;
const HEAD = 2;
const CLIPPED_HEAD = 6;
/** To blank a password such as `postgres` would garble the text, and give it away by the gaps. */
const ONE_WORD = /^[a-z]{1,12}$/;

// Shared by the whole process, so that no caller of `redact` can leave a secret out.
const known = new Map<number, Fingerprint & { value?: string }>();
const byHead = new Map<number, Fingerprint[]>();

/** From now on this value is blanked wherever it stands. */
export function learn(name: string, value: string, likely = false): void {
  if (value.length < SHORTEST || ONE_WORD.test(value)) return;
  const [head, digest, guessable] = [value.slice(0, HEAD), digestOf(value), isGuessable(value)];
  const entry = add({ name, head, length: value.length, digest, likely, guessable });
  if (entry) entry.value = value;
}

export function learnFingerprints(learnt: Fingerprint[]): void {
  for (const fingerprint of learnt) add(fingerprint);
}

export function fingerprints(): Fingerprint[] {
  return [...known.values()].map(({ value: _, ...fingerprint }) => fingerprint);
}

/** Of 32 bits, so that many values share one. */
export function digestOf(value: string): number {
  return hash(value) % 2 ** 32;
}

/** Where the known secrets stand in a text, whole or clipped. */
export function* findKnown(text: string): Generator<Sighting> {
  for (let start = 0; start <= text.length - SHORTEST; start++) {
    const candidates = byHead.get(headAt(text, start));
    if (!candidates) continue;
    for (const { name, length, digest, likely } of candidates) {
      if (digestOf(text.slice(start, start + length)) === digest) yield { start, end: start + length, name, likely };
    }
  }
  for (let end = text.indexOf('…'); end >= 0; end = text.indexOf('…', end + 1)) {
    for (const { name, value } of known.values()) {
      if (!value) continue;
      const before = text.slice(Math.max(0, end - value.length), end);
      const piece = before.slice(Math.max(0, before.indexOf(value.slice(0, CLIPPED_HEAD))));
      if (piece.length >= CLIPPED_HEAD && value.startsWith(piece))
        yield { start: end - piece.length, end, name, likely: false };
    }
  }
}

function add(fingerprint: Fingerprint): { value?: string } | undefined {
  if (!known.has(fingerprint.digest) && known.size < MOST) {
    known.set(fingerprint.digest, fingerprint);
    const head = headAt(fingerprint.head, 0);
    byHead.set(head, [...(byHead.get(head) ?? []), fingerprint]);
  }
  const entry = known.get(fingerprint.digest);
  if (entry) entry.likely ||= fingerprint.likely;
  return entry;
}

function headAt(text: string, at: number): number {
  return (text.charCodeAt(at) << 16) | text.charCodeAt(at + 1);
}
