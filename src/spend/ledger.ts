import type { Counts } from '../claude/usage-rows.ts';
import { hash } from '../system/hash.ts';
import { excess, NOTHING, sum } from './tally.ts';

const FIELDS = 6;
const ID_BYTES = Float64Array.BYTES_PER_ELEMENT;
const ENTRY_BYTES = ID_BYTES + FIELDS * Uint32Array.BYTES_PER_ELEMENT;
/** A hook looks up a few calls, which costs less than indexing them all. */
const SEARCHES_BEFORE_INDEXING = 64;

/** The largest counts seen for each model call, in flat arrays: they load with no parsing and stay off the heap. */
export class Ledger {
  #size: number;
  #ids: Float64Array;
  #counts: Uint32Array;
  /** A hash table, by linear probing, of each id's place plus one. */
  #index: Uint32Array | undefined;
  #searches = 0;

  /** `saved` is what `toBytes` gave, at an offset that is a multiple of eight. */
  constructor(saved: Uint8Array = new Uint8Array()) {
    this.#size = saved.length / ENTRY_BYTES;
    this.#ids = new Float64Array(saved.buffer, saved.byteOffset, this.#size);
    this.#counts = new Uint32Array(saved.buffer, saved.byteOffset + this.#size * ID_BYTES, this.#size * FIELDS);
  }

  /** Enters a row of a call, and returns what it adds to that call's earlier rows, if anything. */
  enter(callId: string, counts: Counts): Counts | undefined {
    const id = hash(callId);
    const place = this.#find(id);
    const earlier = place < 0 ? NOTHING : ([...this.#counts.subarray(place * FIELDS, (place + 1) * FIELDS)] as Counts);
    const added = excess(counts, earlier);
    if (!added.some(Boolean)) return undefined;
    const start = (place < 0 ? this.#append(id) : place) * FIELDS;
    this.#counts.set(sum(earlier, added), start);
    return added;
  }

  get size(): number {
    return this.#size;
  }

  newest(calls: number): Ledger {
    return new Ledger(this.toBytes(Math.max(0, this.#size - calls)));
  }

  toBytes(from = 0): Uint8Array {
    const parts = [this.#ids.subarray(from, this.#size), this.#counts.subarray(from * FIELDS, this.#size * FIELDS)];
    return Buffer.concat(parts.map((part) => new Uint8Array(part.buffer, part.byteOffset, part.byteLength)));
  }

  #find(id: number): number {
    if (this.#searches++ < SEARCHES_BEFORE_INDEXING) return this.#ids.subarray(0, this.#size).lastIndexOf(id);
    if (!this.#index) {
      this.#index = new Uint32Array(2 * this.#ids.length + 1);
      for (let place = 0; place < this.#size; place++) {
        this.#index[this.#cellOf(this.#index, this.#ids[place] ?? 0)] = place + 1;
      }
    }
    return (this.#index[this.#cellOf(this.#index, id)] ?? 0) - 1;
  }

  /** The cell that holds the id, or the free one where it belongs. */
  #cellOf(index: Uint32Array, id: number): number {
    let cell = (id >>> 2) % index.length;
    while (index[cell] && this.#ids[(index[cell] ?? 0) - 1] !== id) cell = (cell + 1) % index.length;
    return cell;
  }

  #append(id: number): number {
    if (this.#size === this.#ids.length) {
      const [ids, counts] = [this.#ids, this.#counts];
      this.#ids = new Float64Array(2 * this.#size + 1024);
      this.#counts = new Uint32Array(this.#ids.length * FIELDS);
      this.#ids.set(ids);
      this.#counts.set(counts);
      this.#index = undefined;
    }
    this.#ids[this.#size] = id;
    if (this.#index) this.#index[this.#cellOf(this.#index, id)] = this.#size + 1;
    return this.#size++;
  }
}
