// Seeded, made-up text for the stream tests and the benchmark.

export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
export const lines = (count, make) => `${times(count, make).join("\n")}\n`;

/** Whole numbers below a bound, from a xorshift generator. */
export function dice(seed) {
  let state = Math.imul(seed + 1, 0x85ebca6b) | 1;
  return (sides) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 1) % sides;
  };
}

/** Letters in falling order of frequency, and what separates words. */
const SCRIPTS = {
  latin: { letters: [..."etaoinshrdlcumwfgypbvkjxqz"], space: " " },
  russian: { letters: [..."оеаинтсрвлкмдпуяыьгзбчйхжшюцщэф"], space: " " },
  chinese: { letters: times(2000, (i) => String.fromCodePoint(0x4e00 + 7 * i)), space: "" },
};

/** `length` code units of sentences that do not repeat, with a language's skew of letters and words. */
export function writing(seed, length, script = "latin") {
  const { letters, space } = SCRIPTS[script];
  const roll = dice(seed);
  const favourFirst = (items) => items[roll(1 + roll(items.length))];
  const spell = () => times(space ? 2 + roll(7) : 1 + roll(2), () => favourFirst(letters)).join("");
  const words = times(Math.min(3000, length), spell);
  let text = "";
  while (text.length < length) {
    text += `${times(5 + roll(12), () => favourFirst(words)).join(space)}.${roll(5) ? " " : "\n"}`;
  }
  return text.slice(0, length);
}

const sentences = new Map();

/** The same, on one line. Loops ask for the same few thousands of times. */
export function sentence(seed, length) {
  const key = `${seed} ${length}`;
  if (!sentences.has(key)) sentences.set(key, writing(seed, length).replaceAll("\n", " "));
  return sentences.get(key);
}

/** A block of `period` bytes that is not copies of a shorter one, and that `#` cannot extend. */
export const block = (period) => `${sentence(period, period - 1)}|`;

/** The most repetitive text that has no block four times in a row. */
export function fibonacciWord(length) {
  let [shorter, longer] = ["a", "ab"];
  while (longer.length < length) [shorter, longer] = [longer, longer + shorter];
  return longer.slice(0, length);
}

/** Rows of zeros, with a one in about every `sparsity` cells. */
export function grid(seed, rows, columns, sparsity) {
  const roll = dice(seed);
  return lines(rows, () => `[${times(columns, () => (roll(sparsity) ? 0 : 1))}],`);
}

/** Copies of one passage, each with one byte changed. */
export function nearCopies(seed, period, copies) {
  const roll = dice(seed);
  const passage = writing(seed, period);
  return times(copies, () => {
    const at = roll(period);
    return `${passage.slice(0, at)}#${passage.slice(at + 1)}`;
  }).join("");
}
