/** Hands a session's chunks to the caller's callbacks. With `trim`, a suspected loop waits here. */
import type { Delta } from "../../protocols/protocol.js";
import { HoldBack } from "../../reply/hold-back.js";
import type { LaneStop, PassGuard } from "../../reply/pass-guard.js";

export interface Chunk {
  text: string;
  /** Absent from the answer's chunks. */
  segmentType?: string;
  segmentEndTime?: Date;
}

export interface ChunkCallbacks {
  onResponseChunk?(chunk: Chunk): void;
  onTextChunk?: ((text: string) => void) | undefined;
}

const MOST_HELD_CHARS = 1024 * 1024;

export class TrimmingReader {
  readonly #callbacks: ChunkCallbacks;
  #pass: PassGuard | undefined;
  #hold: HoldBack<Chunk> | undefined;

  constructor(callbacks: ChunkCallbacks) {
    this.#callbacks = callbacks;
  }

  /** Takes a chunk that `pass` has just judged. */
  take(chunk: Chunk, delta: Delta, pass: PassGuard): void {
    const stop = pass.stop;
    this.#deliver(this.#holdOf(pass).push(chunk, { deltas: [delta], ...(stop && { stop }) }));
  }

  /** The token limit has cut off a loop. Returns the whole answer without it. */
  cutOff(answer: string, loop: LaneStop, pass: PassGuard): string {
    pass.finish(0);
    const chunks = this.#holdOf(pass).push({ text: answer }, { deltas: [], cutOffs: [loop] });
    const whole = chunks.pop() as Chunk;
    this.#deliver(chunks);
    return whole.text;
  }

  /** Hands on what is held, in which no loop was found. */
  release(): void {
    this.#deliver(this.#hold?.release() ?? []);
  }

  #holdOf(pass: PassGuard): HoldBack<Chunk> {
    if (this.#hold && pass === this.#pass) return this.#hold;
    this.release();
    this.#pass = pass;
    this.#hold = new HoldBack<Chunk>(pass, {
      rewrite: (chunk, edit) => ({ ...chunk, text: edit(chunk.text) }),
      sizeOf: ({ text }) => text.length,
      most: MOST_HELD_CHARS,
    });
    return this.#hold;
  }

  #deliver(chunks: Chunk[]): void {
    for (const chunk of chunks) {
      if (chunk.segmentType === undefined) this.#callbacks.onTextChunk?.(chunk.text);
      this.#callbacks.onResponseChunk?.(chunk);
    }
  }
}
