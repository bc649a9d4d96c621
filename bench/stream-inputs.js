import {
  dice,
  fibonacciWord,
  grid,
  lines,
  nearCopies,
  times,
  writing,
} from "../test/stream/text.js";

export const BYTES = 190_000;

/** The first `BYTES` bytes of a text, as the bytes themselves and as 4-character tokens. */
export function generation(text, length = BYTES) {
  const cut = new TextDecoder().decode(Buffer.from(text).subarray(0, length), { stream: true });
  // Through JSON, as a client gets them: flat strings, not slices of one long one.
  return { bytes: Buffer.from(cut), tokens: JSON.parse(JSON.stringify(cut.match(/.{1,4}/gsu))) };
}

export const healthy = () => ({
  healthy: generation(writing(1, BYTES)),
  Russian: generation(writing(2, BYTES, "russian")),
  Chinese: generation(writing(3, BYTES, "chinese")),
});

export const looping = () => generation(writing(4, BYTES - 20_000) + writing(5, 2434).repeat(10));

const roll = dice(6);

export const pathological = () => ({
  "one byte repeated": generation("0".repeat(BYTES)),
  "Fibonacci word": generation(fibonacciWord(BYTES)),
  "two letters at random": generation(times(BYTES, () => "ab"[roll(2)]).join("")),
  "dense grid": generation(grid(7, 2000, 50, 4)),
  "sparse grid": generation(grid(8, 2000, 50, 300)),
  "runs of zeros": generation(lines(1000, () => "0".repeat(roll(900)))),
  "near-copies of 100 bytes": generation(nearCopies(9, 100, 1900)),
  "near-copies of 2,434 bytes": generation(nearCopies(10, 2434, 80)),
});
