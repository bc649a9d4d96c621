import type { Settings } from "../core/options.js";
import { withConfig, writePrompt } from "./config.js";
import {
  heap,
  type Kernel,
  type KernelFinding,
  loadKernel,
  syncHeap,
  takeFindings,
} from "./instance.js";

/** What `advance` and the like return, for the host to act on. */
const FOUND = -1;
const NEEDS_PROMPT = -2;

/** Above this many code units, TextEncoder's speed makes up for the cost of calling it. */
const SHORT_TEXT = 128;

/** What the kernel suspects changes only at multiples of this. */
const SUSPECT_STEP_BYTES = 32;

/** Frees the slots of guards that were dropped without `close()`. Older workerd has no registry. */
let abandoned: FinalizationRegistry<number> | undefined;

/**
 * One stream's place in the kernel. Bytes are written straight into its ring, and wasm is entered
 * only when they reach the offset that the kernel last named.
 */
export class Slot {
  readonly #kernel: Kernel;
  #id: number;
  /** Held back until the kernel asks for it, which most streams never do. */
  #prompt: string;
  /** The bytes that the kernel has seen. */
  #seen = 0;
  // Addresses in the ring: unseen bytes lie from `first` to `cursor`. The kernel has work once
  // the cursor reaches `due`, and the cursor may not pass `end`.
  #first = 0;
  #cursor = 0;
  #due = 0;
  #end = 0;
  #suspected = -1;
  #suspectedStep = 0;

  constructor(settings: Settings) {
    const kernel = loadKernel(settings.wasm);
    this.#kernel = kernel;
    this.#prompt = settings.prompt;
    this.#id = withConfig(settings, (config) => kernel.openStream(config, settings.prompt !== ""));
    if (typeof FinalizationRegistry !== "undefined") {
      abandoned ??= new FinalizationRegistry(kernel.closeStream);
      abandoned.register(this, this.#id, this);
    }
    this.advance();
  }

  get length(): number {
    return this.#seen + this.#cursor - this.#first;
  }

  get isDue(): boolean {
    return this.#cursor >= this.#due;
  }

  /**
   * Writes a short text as UTF-8, or returns false having written nothing: when it is long, may
   * not fit, or holds a surrogate. Calling TextEncoder for each token costs several times more.
   */
  writeShort(text: string): boolean {
    const { length } = text;
    const at = this.#cursor;
    if (length > SHORT_TEXT || 3 * length >= this.#end - at) return false;
    const { bytes } = heap;
    for (let i = 0; i < length; i++) {
      const unit = text.charCodeAt(i);
      if (unit >= 0x80) return this.#writeWide(text, i);
      bytes[at + i] = unit;
    }
    this.#cursor = at + length;
    return true;
  }

  /** Apart from the loop for ASCII, which is then small enough to be inlined into the caller's. */
  #writeWide(text: string, from: number): boolean {
    const { words } = heap;
    let at = this.#cursor + from;
    for (let i = from; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit >= 0x800) {
        if ((unit & 0xf800) === 0xd800) return false;
        // One store for the three bytes. The fourth is overwritten by the next character.
        words.setInt32(
          at,
          0x8080e0 | (unit >> 12) | ((unit << 2) & 0x3f00) | ((unit & 0x3f) << 16),
          true,
        );
        at += 3;
      } else if (unit >= 0x80) {
        words.setUint16(at, 0x80c0 | (unit >> 6) | ((unit & 0x3f) << 8), true);
        at += 2;
      } else words.setUint8(at++, unit);
    }
    this.#cursor = at;
    return true;
  }

  /** Writes as much of `bytes`, from `start` on, as fits. Returns where to go on from. */
  write(bytes: Uint8Array, start: number): number {
    const count = Math.min(bytes.length - start, this.#end - this.#cursor);
    heap.bytes.set(
      count === bytes.length ? bytes : bytes.subarray(start, start + count),
      this.#cursor,
    );
    this.#cursor += count;
    return start + count;
  }

  /** Runs the rules over what has been written. Returns what they found, if anything. */
  advance(): KernelFinding[] | undefined {
    const kernel = this.#kernel;
    const id = this.#id;
    const written = this.#cursor - this.#first;
    this.#seen += written;
    this.#first = this.#cursor;
    const untilDue = kernel.advance(id, written);
    if (untilDue < 0) return this.#attend(untilDue);
    if (this.#cursor === this.#end) {
      this.#first = this.#cursor = kernel.cursor(id) >>> 0;
      this.#end = this.#cursor + kernel.room(id);
    }
    this.#due = Math.min(this.#cursor + untilDue, this.#end);
    syncHeap();
    return undefined;
  }

  #attend(news: number): KernelFinding[] | undefined {
    if (news === NEEDS_PROMPT) this.#givePrompt();
    const findings = news === FOUND ? takeFindings() : undefined;
    return this.advance() ?? findings;
  }

  #givePrompt(): void {
    this.#kernel.givePrompt(this.#id, writePrompt(this.#prompt));
    this.#prompt = "";
  }

  /** Whether the repetition that began at `start` went on up to the last `advance()`. */
  isWarning(start: number): boolean {
    return this.#kernel.isWarning(this.#id, start) !== 0;
  }

  /** Where a loop began that the text may be in. No rule may be due. */
  suspectedFrom(): number | undefined {
    const step = Math.floor(this.length / SUSPECT_STEP_BYTES);
    if (step !== this.#suspectedStep) {
      this.#suspected = this.#askNow(this.#kernel.suspectedFrom);
      this.#suspectedStep = step;
    }
    return this.#suspected < 0 ? undefined : this.#suspected;
  }

  /** That loop, as a warning. */
  cutOff(): KernelFinding[] | undefined {
    return this.#askNow(this.#kernel.cutOff) === FOUND ? takeFindings() : undefined;
  }

  #askNow(question: (stream: number) => number): number {
    this.advance();
    let answer = question(this.#id);
    if (answer === NEEDS_PROMPT) {
      this.#givePrompt();
      answer = question(this.#id);
    }
    syncHeap();
    return answer;
  }

  /** Afterwards `writeShort` refuses everything, and no other method may be called. */
  close(): void {
    if (!this.#id) return;
    abandoned?.unregister(this);
    this.#kernel.closeStream(this.#id);
    this.#id = 0;
    this.#end = this.#cursor;
  }
}
