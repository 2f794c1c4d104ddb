import type { Counts } from '../claude/usage-rows.ts';
import { fingerprint } from './fingerprint.ts';
import { excess, NOTHING, sum } from './tally.ts';

const FIELDS = 6;
const ID_BYTES = Float64Array.BYTES_PER_ELEMENT;
const ENTRY_BYTES = ID_BYTES + FIELDS * Uint32Array.BYTES_PER_ELEMENT;
/** A hook looks up a few calls, which costs less than indexing them all. */
const SEARCHES_BEFORE_INDEXING = 64;

/** The largest counts seen for each model call. Saved as flat arrays, which load with no parsing. */
export class Ledger {
  readonly #ids: Float64Array;
  readonly #counts: Uint32Array;
  readonly #changed = new Map<number, Counts>();
  #places: Map<number, number> | undefined;
  #searches = 0;

  /** `saved` is what `toBytes` gave, at an offset that is a multiple of eight. */
  constructor(saved: Uint8Array = new Uint8Array()) {
    const size = saved.length / ENTRY_BYTES;
    this.#ids = new Float64Array(saved.buffer, saved.byteOffset, size);
    this.#counts = new Uint32Array(saved.buffer, saved.byteOffset + size * ID_BYTES, size * FIELDS);
  }

  /** Enters a row of a call, and returns what it adds to that call's earlier rows, if anything. */
  enter(callId: string, counts: Counts): Counts | undefined {
    const id = fingerprint(callId);
    const earlier = this.#changed.get(id) ?? this.#saved(id);
    const added = excess(counts, earlier);
    if (!added.some(Boolean)) return undefined;
    this.#changed.set(id, sum(earlier, added));
    return added;
  }

  toBytes(): Uint8Array {
    const fresh = [...this.#changed.keys()].filter((id) => this.#place(id) < 0);
    const bytes = new Uint8Array((this.#ids.length + fresh.length) * ENTRY_BYTES);
    const whole = new Ledger(bytes);
    whole.#ids.set(this.#ids);
    whole.#ids.set(fresh, this.#ids.length);
    whole.#counts.set(this.#counts);
    let next = this.#ids.length;
    this.#changed.forEach((counts, id) => {
      const place = this.#place(id);
      whole.#counts.set(counts, (place < 0 ? next++ : place) * FIELDS);
    });
    return bytes;
  }

  #saved(id: number): Counts {
    const place = this.#place(id);
    return place < 0 ? NOTHING : ([...this.#counts.subarray(place * FIELDS, (place + 1) * FIELDS)] as Counts);
  }

  #place(id: number): number {
    if (!this.#ids.length) return -1;
    if (this.#searches++ < SEARCHES_BEFORE_INDEXING) return this.#ids.lastIndexOf(id);
    this.#places ??= new Map(Array.from(this.#ids, (saved, place) => [saved, place]));
    return this.#places.get(id) ?? -1;
  }
}
