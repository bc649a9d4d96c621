import { CAPS } from "../core/agent-presets.js";

/** Each generation as its keys and values in turn. */
export type SavedMemory = [older: number[], newer: number[]];

function load(pairs: number[]): Map<number, number> {
  const map = new Map<number, number>();
  for (let at = 0; at < pairs.length; at += 2)
    map.set(pairs[at] as number, pairs[at + 1] as number);
  return map;
}

/** A bounded map from hashes to numbers. When the newer half fills, the older is forgotten. */
export class Memory {
  #older: Map<number, number>;
  #newer: Map<number, number>;

  constructor([older, newer]: SavedMemory = [[], []]) {
    this.#older = load(older);
    this.#newer = load(newer);
  }

  get(hash: number): number | undefined {
    return this.#newer.get(hash) ?? this.#older.get(hash);
  }

  set(hash: number, value: number): void {
    if (this.#newer.set(hash, value).size < CAPS.memoryHashes / 2) return;
    this.#older = this.#newer;
    this.#newer = new Map();
  }

  save(): SavedMemory {
    return [[...this.#older].flat(), [...this.#newer].flat()];
  }
}
