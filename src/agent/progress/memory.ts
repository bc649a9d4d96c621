// A bounded map from 32-bit hashes to 32-bit numbers.
//
// A hook opens a full memory in a fresh process for each call, looks up a few dozen hashes and saves
// it again. So the saved form is text that is searched as it stands: entries of one width, sorted by
// hash. Opening it costs nothing, and saving splices in only what was added.

import { CAPS } from "../../core/agent-presets.js";

export type SavedMemory = [older: string, newer: string];

const RADIX = 36;
const NUMBER_CHARS = 7;
const FILTER_BYTES = 8192;
const ENTRY_CHARS = 2 * NUMBER_CHARS;

const byteOf = (hash: number) => (hash >>> 8) % FILTER_BYTES;
const spell = (number: number) => (number >>> 0).toString(RADIX).padStart(NUMBER_CHARS, "0");

export class Generation {
  #saved: string;
  /** Set since the last save. It overrides `#saved`. */
  readonly #added = new Map<number, number>();
  /** A bit for each hash in `#added`. Most lookups miss, and this saves a tenth of a step's time. */
  readonly #bits = new Uint8Array(FILTER_BYTES);
  /** The entries that are in both. */
  #overridden = 0;

  constructor(saved = "") {
    this.#saved = saved;
  }

  get size(): number {
    return this.#saved.length / ENTRY_CHARS + this.#added.size - this.#overridden;
  }

  get(hash: number): number | undefined {
    const mayHold = (this.#bits[byteOf(hash)] as number) & (1 << (hash & 7));
    return (mayHold ? this.#added.get(hash) : undefined) ?? this.#getSaved(hash);
  }

  set(hash: number, value: number): void {
    if (this.#getSaved(hash) !== undefined && !this.#added.has(hash)) this.#overridden++;
    this.#added.set(hash, value);
    (this.#bits[byteOf(hash)] as number) |= 1 << (hash & 7);
  }

  save(): string {
    const saved = this.#saved;
    const pieces: string[] = [];
    let from = 0;
    for (const hash of Uint32Array.from(this.#added.keys()).sort()) {
      const key = spell(hash);
      const at = this.#placeOf(key);
      pieces.push(saved.slice(from, at), key, spell(this.#added.get(hash | 0) as number));
      from = saved.startsWith(key, at) ? at + ENTRY_CHARS : at;
    }
    this.#saved = pieces.join("") + saved.slice(from);
    this.#added.clear();
    this.#overridden = 0;
    return this.#saved;
  }

  #getSaved(hash: number): number | undefined {
    if (this.#saved === "") return undefined;
    const key = spell(hash);
    const at = this.#placeOf(key);
    if (!this.#saved.startsWith(key, at)) return undefined;
    return Number.parseInt(this.#saved.slice(at + NUMBER_CHARS, at + ENTRY_CHARS), RADIX) | 0;
  }

  /** The offset at which `key` stands in the saved text, or would. */
  #placeOf(key: string): number {
    let [low, high] = [0, this.#saved.length / ENTRY_CHARS];
    while (low < high) {
      const middle = (low + high) >>> 1;
      const at = middle * ENTRY_CHARS;
      if (this.#saved.slice(at, at + NUMBER_CHARS) < key) low = middle + 1;
      else high = middle;
    }
    return low * ENTRY_CHARS;
  }
}

/** When the newer generation fills, the older is forgotten. */
export class Memory {
  #older: Generation;
  #newer: Generation;

  constructor([older, newer]: SavedMemory = ["", ""]) {
    this.#older = new Generation(older);
    this.#newer = new Generation(newer);
  }

  get(hash: number): number | undefined {
    return this.#newer.get(hash) ?? this.#older.get(hash);
  }

  set(hash: number, value: number): void {
    this.#newer.set(hash, value);
    if (this.#newer.size < CAPS.memoryHashes / 2) return;
    this.#older = this.#newer;
    this.#newer = new Generation();
  }

  save(): SavedMemory {
    return [this.#older.save(), this.#newer.save()];
  }
}
