import type { Settings } from "../core/options.js";
import { closeSlot, heap, type Kernel, loadKernel, openSlot } from "./instance.js";

/** Every token's bytes, end to end. */
export interface PackedVocabulary {
  /** By id. A marker's length is given as `~length`. */
  lengths: Int32Array;
  bytes: Uint8Array;
}

interface Holdings {
  batch: number;
  slots: Set<number>;
}

/** Below this many rows, a loop is quicker than the call that copies an array. */
const FEW_ROWS = 12;

/** Frees the batches of guards that were dropped without `close()`. */
let abandoned: FinalizationRegistry<Holdings> | undefined;

function free({ batch, slots }: Holdings): void {
  for (const slot of slots) closeSlot(slot);
  loadKernel().closeBatch(batch);
}

/** A vocabulary and its sequences in the kernel. assembly/engine/batch.ts has the other side. */
export class Batch {
  readonly #kernel: Kernel;
  readonly #id: number;
  readonly #holdings: Holdings;
  /** Where a step's rows go. It is empty once the kernel's memory has grown. */
  #rows: Uint32Array = new Uint32Array(0);

  constructor({ lengths, bytes }: PackedVocabulary, { wasm }: Settings) {
    const kernel = loadKernel(wasm);
    this.#kernel = kernel;
    this.#id = kernel.reserveBatch();
    this.#holdings = { batch: this.#id, slots: new Set() };
    try {
      const address = kernel.openBatch(this.#id, lengths.length, bytes.length) >>> 0;
      new Int32Array(heap.buffer, address, lengths.length).set(lengths);
      heap.set(bytes, address + lengths.byteLength);
      kernel.indexVocabulary(this.#id);
    } catch (error) {
      free(this.#holdings);
      throw error;
    }
    if (typeof FinalizationRegistry !== "undefined") {
      abandoned ??= new FinalizationRegistry(free);
      abandoned.register(this, this.#holdings, this);
    }
  }

  openLane(settings: Settings): number {
    const slot = openSlot(settings);
    this.#holdings.slots.add(slot);
    return slot;
  }

  closeLane(slot: number): void {
    this.#holdings.slots.delete(slot);
    closeSlot(slot);
  }

  /** It is in no lane until it is moved to one. */
  openSequence(): number {
    return this.#kernel.openSequence(this.#id);
  }

  /** With lane 0, its tokens are only counted. */
  move(sequence: number, lane: number): void {
    this.#kernel.moveSequence(this.#id, sequence, lane);
  }

  release(sequence: number): void {
    this.#kernel.releaseSequence(this.#id, sequence);
  }

  countTokens(sequence: number): number {
    return this.#kernel.countTokens(this.#id, sequence);
  }

  /** Copies a step's rows in, for `run`. */
  load(sequences: Uint32Array, ids: Uint32Array): void {
    const count = ids.length;
    if (this.#rows.length <= 2 * count) {
      const address = this.#kernel.reserveRows(this.#id, count + 1) >>> 0;
      this.#rows = new Uint32Array(heap.buffer, address, 2 * (count + 1));
    }
    const rows = this.#rows;
    if (count >= FEW_ROWS) {
      rows.set(sequences);
      rows.set(ids, count);
      return;
    }
    for (let row = 0; row < count; row++) {
      rows[row] = sequences[row] as number;
      rows[count + row] = ids[row] as number;
    }
  }

  /** Returns the row that it paused after, `count` when done, or `~row` for one that it refuses. */
  run(from: number, count: number): number {
    return this.#kernel.step(this.#id, from, count);
  }

  /** The row that `run` paused after, or threw at. */
  get lastRow(): number {
    return this.#kernel.lastRow(this.#id);
  }

  spellMarker(sequence: number, id: number): void {
    this.#kernel.spellMarker(this.#id, sequence, id);
  }

  /** Afterwards no other method may be called. */
  close(): void {
    abandoned?.unregister(this);
    free(this.#holdings);
  }
}
