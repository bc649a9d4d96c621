import { printable } from "./terminal.js";

const INTERVAL_MS = 200;
const ERASE_LINE = "\r\x1b[K";

/** A status line on standard error, if that is a terminal and the work takes more than a moment. */
export class ProgressLine {
  #due = Date.now() + INTERVAL_MS;
  #shown = false;

  /** Cheap enough to call for every record: `status` is asked only when the line is due. */
  update(status: () => string): void {
    if (!process.stderr.isTTY || Date.now() < this.#due) return;
    this.#due = Date.now() + INTERVAL_MS;
    this.#shown = true;
    // A line that wrapped could not be erased.
    const width = (process.stderr.columns || 80) - 1;
    const line = printable(status()).replace(/[^ -~]/g, "?");
    process.stderr.write(ERASE_LINE + line.slice(0, width));
  }

  clear(): void {
    if (this.#shown) process.stderr.write(ERASE_LINE);
    this.#shown = false;
  }
}
