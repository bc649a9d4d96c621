import { COUNTED, fill, LOOSE, TABLES } from "../test/stream/samples.js";
import {
  dice,
  fibonacciWord,
  grid,
  lines,
  nearCopies,
  times,
  writing,
} from "../test/stream/text.js";
import { scaledRules } from "./scaled-rules.js";

export const BYTES = 190_000;

/** The first `length` bytes of a text, as the bytes themselves and as 4-character tokens. */
export function generation(text, length = BYTES) {
  const cut = new TextDecoder().decode(Buffer.from(text).subarray(0, length), { stream: true });
  // Through JSON, as a client gets them: flat strings, not slices of one long one.
  return { bytes: Buffer.from(cut), tokens: JSON.parse(JSON.stringify(cut.match(/.{1,4}/gsu))) };
}

export const healthy = () => ({
  healthy: generation(writing(1, BYTES)),
  Russian: generation(writing(2, BYTES, "russian")),
  Chinese: generation(writing(3, BYTES, "chinese")),
  "SQL rows": generation(fill(TABLES["SQL rows"], BYTES)),
});

export const looping = () => generation(writing(4, BYTES - 20_000) + writing(5, 2434).repeat(10));

// By default most pathological inputs are stopped within a few kilobytes, and cost nothing after.
// These limits leave every search and score running, on schedule, to the end.
export const NEVER_STOP = {
  rules: { ...scaledRules(() => Infinity), period: { stopCopies: Infinity } },
};

const roll = dice(6);
const ofKind = (kind) => (bytes) => fill(kind, bytes);

/** What each rule finds hardest. Each makes at least so many bytes. */
export const pathological = {
  "one byte repeated": (bytes) => "0".repeat(bytes),
  "Fibonacci word": fibonacciWord,
  "two letters at random": (bytes) => times(bytes, () => "ab"[roll(2)]).join(""),
  "dense grid": (bytes) => grid(7, bytes / 100, 50, 4),
  "sparse grid": (bytes) => grid(8, bytes / 100, 50, 300),
  "runs of zeros": (bytes) => lines(bytes / 400, () => "0".repeat(roll(900))),
  "near-copies of 100 bytes": (bytes) => nearCopies(9, 100, bytes / 100),
  "near-copies of 2,434 bytes": (bytes) => nearCopies(10, 2434, bytes / 2400),
  "counted records": ofKind(COUNTED.CSV),
  "a matrix of digits": ofKind(TABLES["a matrix of digits"]),
  ...Object.fromEntries(
    ["short phrases", "a stutter", "a Chinese stutter", "word salad", "growing runs"].map(
      (name) => [name, ofKind(LOOSE[name])],
    ),
  ),
};
