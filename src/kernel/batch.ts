import { badOption, checkKeys, isRecord } from "../core/checks.js";
import type { Settings } from "../core/options.js";
import { CHANNELS, type Channel } from "../core/stream-presets.js";
import { withConfig, writePrompt } from "./config.js";
import { attempt, heap, type Kernel, loadKernel, syncHeap, writeInput } from "./instance.js";

/** Every token's bytes, end to end, and their lengths by id. */
export interface PackedVocabulary {
  lengths: Uint32Array;
  bytes: Uint8Array;
}

/** The ids that begin and end reasoning. */
export interface Markers {
  start?: number | number[];
  end?: number | number[];
}

export interface BatchOptions {
  /** Without them, the usual ones are found by their text. */
  markers?: Markers | undefined;
  maxRollbackTokens?: number | undefined;
  wasm?: WebAssembly.Module | undefined;
}

/** Below this many rows, a loop is quicker than the call that copies an array. */
const FEW_ROWS = 12;

/** Frees the batches that were dropped without `close()`. */
let abandoned: FinalizationRegistry<number> | undefined;

/** A vocabulary and its sequences in the kernel. assembly/tokens has the other side. */
export class Batch {
  readonly #kernel: Kernel;
  readonly #id: number;
  /** Where a step's rows go. It is empty once the kernel's memory has grown. */
  #rows: Uint32Array = new Uint32Array(0);

  constructor({ lengths, bytes }: PackedVocabulary, options: BatchOptions) {
    const { markers, maxRollbackTokens = 0, wasm } = options;
    if ((maxRollbackTokens | 0) !== maxRollbackTokens) {
      throw badOption("maxRollbackTokens", "a whole number", maxRollbackTokens);
    }
    const kernel = loadKernel(wasm);
    this.#kernel = kernel;
    this.#id = attempt(() => {
      writeInput(new Uint8Array(lengths.buffer), bytes);
      return kernel.openBatch(lengths.length, maxRollbackTokens);
    });
    try {
      if (markers === undefined) kernel.findMarkers(this.#id);
      else this.#setMarkers(markers);
    } catch (error) {
      kernel.closeBatch(this.#id);
      throw error;
    }
    if (typeof FinalizationRegistry !== "undefined") {
      abandoned ??= new FinalizationRegistry(kernel.closeBatch);
      abandoned.register(this, this.#id, this);
    }
  }

  #setMarkers(markers: Markers): void {
    if (!isRecord(markers as unknown)) throw badOption("markers", "{ start, end }", markers);
    checkKeys("markers", markers, ["start", "end"]);
    for (const name of ["start", "end"] as const) {
      const channel = CHANNELS.indexOf(name === "start" ? "reasoning" : "text");
      for (const id of [markers[name] ?? []].flat()) {
        if (!Number.isInteger(id)) throw badOption(`markers.${name}`, "a token id", id);
        attempt(() => this.#kernel.setMarker(this.#id, id, channel));
      }
    }
  }

  /** A marker that leads to a channel, if there is one. */
  marker(channel: Channel): number | undefined {
    const id = this.#kernel.marker(this.#id, CHANNELS.indexOf(channel));
    return id < 0 ? undefined : id;
  }

  /** The channel that a token leads to, if it is a marker. */
  markerChannel(id: number): Channel | undefined {
    return CHANNELS[this.#kernel.markerChannel(this.#id, id)];
  }

  open(settings: Settings): number {
    return withConfig(settings, (config) =>
      this.#kernel.openSequence(this.#id, config, writePrompt(settings.prompt)),
    );
  }

  /** Tells whether findings are waiting. It may throw a trap, which is for `explain`. */
  step(sequences: Uint32Array, ids: Uint32Array): boolean {
    const count = ids.length;
    if (this.#rows.length <= 2 * count) this.#reserveRows(count + 1);
    const rows = this.#rows;
    if (count >= FEW_ROWS) {
      rows.set(sequences);
      rows.set(ids, count);
    } else {
      for (let row = 0; row < count; row++) {
        rows[row] = sequences[row] as number;
        rows[count + row] = ids[row] as number;
      }
    }
    const found = this.#kernel.step(this.#id, count);
    syncHeap();
    return found !== 0;
  }

  #reserveRows(count: number): void {
    const address = attempt(() => this.#kernel.rows(this.#id, count)) >>> 0;
    this.#rows = new Uint32Array(heap.bytes.buffer, address, 2 * count);
  }

  /** Takes the rows that a step left when memory ran out. */
  resume(): void {
    attempt(() => this.#kernel.resume(this.#id));
  }

  /** The lane that a sequence is in, and the bytes that it has had there. */
  laneOf(sequence: number): { channel: Channel; bytes: number } {
    return attempt(() => ({
      channel: CHANNELS[this.#kernel.sequenceChannel(this.#id, sequence)] ?? "text",
      bytes: this.#kernel.sequenceBytes(this.#id, sequence),
    }));
  }

  /** Leaves a finding waiting if the sequence is in a loop. */
  cutOff(sequence: number): void {
    attempt(() => this.#kernel.cutOffSequence(this.#id, sequence));
  }

  suspectedFrom(sequence: number): number | undefined {
    const start = attempt(() => this.#kernel.sequenceSuspectedFrom(this.#id, sequence));
    return start < 0 ? undefined : start;
  }

  clone(sequence: number): number {
    return attempt(() => this.#kernel.cloneSequence(this.#id, sequence));
  }

  rollback(sequence: number, tokens: number): void {
    attempt(() => this.#kernel.rollbackSequence(this.#id, sequence, tokens));
  }

  release(sequence: number): void {
    attempt(() => this.#kernel.closeSequence(this.#id, sequence));
  }

  /** Afterwards no other method may be called. */
  close(): void {
    abandoned?.unregister(this);
    this.#kernel.closeBatch(this.#id);
  }
}
