import type { Writable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { MiB } from "./settings.js";

const MAX_UNREAD_BYTES = 4 * MiB;
const FLUSH_MS = 1000;

/** Lines for a reader that may stop reading, which must cost neither memory nor the exit. */
export class LogStream {
  readonly #output: Writable;

  constructor(output: Writable) {
    this.#output = output;
  }

  /** Whether there was room for the line. */
  write(line: string): boolean {
    if (this.#output.writableLength > MAX_UNREAD_BYTES) return false;
    this.#output.write(`${line}\n`);
    return true;
  }

  /** Resolves when every line has gone out, or the reader has had its time. */
  async flush(): Promise<void> {
    const written = new Promise((resolve) => this.#output.write("", resolve));
    await Promise.race([written, setTimeout(FLUSH_MS, undefined, { ref: false })]);
  }
}
