import { hash } from '../system/hash.ts';
import { excess, FIELDS } from './tally.ts';
import type { Counts } from './usage-rows.ts';

const ID_BYTES = Float64Array.BYTES_PER_ELEMENT;
const ENTRY_BYTES = ID_BYTES + FIELDS * Uint32Array.BYTES_PER_ELEMENT;
/** A hook looks up a few calls, which costs less than indexing them all. */
const SEARCHES_BEFORE_INDEXING = 64;

/** The largest counts seen for each model call, in flat arrays: they load with no parsing and stay off the heap. */
export class Ledger {
  size: number;
  private ids: Float64Array;
  private counts: Uint32Array;
  /** A hash table, by linear probing, of each id's place plus one. */
  private index: Int32Array | undefined;
  private searches = 0;

  /** `saved` is what `toBytes` gave, at an offset that is a multiple of eight. */
  constructor(saved: Uint8Array = new Uint8Array()) {
    this.size = saved.length / ENTRY_BYTES;
    this.ids = new Float64Array(saved.buffer, saved.byteOffset, this.size);
    this.counts = new Uint32Array(saved.buffer, saved.byteOffset + this.size * ID_BYTES, this.size * FIELDS);
  }

  /** Enters a row of a call, and returns what it adds to that call's earlier rows, if anything. */
  enter(callId: string, counts: Counts): Counts | undefined {
    const start = this.placeOf(hash(callId)) * FIELDS;
    const added = excess(counts, this.counts, start);
    let total = 0;
    for (let field = 0; field < FIELDS; field++) {
      (this.counts[start + field] as number) += added[field] as number;
      total += added[field] as number;
    }
    return total ? added : undefined;
  }

  newest(calls: number): Ledger {
    return new Ledger(this.toBytes(Math.max(0, this.size - calls)));
  }

  toBytes(from = 0): Uint8Array {
    const bytes = new Uint8Array((this.size - from) * ENTRY_BYTES);
    const copy = new Ledger(bytes);
    copy.ids.set(this.ids.subarray(from, this.size));
    copy.counts.set(this.counts.subarray(from * FIELDS, this.size * FIELDS));
    return bytes;
  }

  /** A new id gets the next free place. */
  private placeOf(id: number): number {
    if (this.size === this.ids.length) this.grow();
    if (this.searches++ === SEARCHES_BEFORE_INDEXING) this.makeIndex();
    this.ids[this.size] = id;
    const place = this.index ? this.enrol(this.index, this.size) : this.ids.indexOf(id);
    if (place === this.size) this.size++;
    return place;
  }

  /** Indexes the id at a place. Returns the first place that holds that id. */
  private enrol(index: Int32Array, place: number): number {
    const id = this.ids[place] as number;
    let cell = (id >>> 2) % index.length;
    while (index[cell] && this.ids[(index[cell] as number) - 1] !== id) cell = (cell + 1) % index.length;
    index[cell] ||= place + 1;
    return (index[cell] as number) - 1;
  }

  private makeIndex(): void {
    this.index = new Int32Array(2 * this.ids.length + 1);
    for (let place = 0; place < this.size; place++) this.enrol(this.index, place);
  }

  private grow(): void {
    const { ids, counts } = this;
    this.ids = new Float64Array(2 * this.size + 16);
    this.counts = new Uint32Array(this.ids.length * FIELDS);
    this.ids.set(ids);
    this.counts.set(counts);
    if (this.index) this.makeIndex();
  }
}
