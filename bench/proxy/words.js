/** Made-up words in a fixed order, which never repeat enough to be stopped. */
const LETTERS = "etaoinshrdlucmfwypvbgé";

export function createWords(seed = 1) {
  let state = seed;
  function random(below) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return (state >>> 8) % below;
  }
  const letters = (length) =>
    Array.from({ length }, () => LETTERS[random(LETTERS.length)]).join("");
  return () => ` ${letters(2 + random(4))}${random(12) === 0 ? "." : ""}`;
}

/** Words that add up to at least `chars` characters. */
export function wordsOf(chars, seed) {
  const word = createWords(seed);
  const words = [];
  for (let length = 0; length < chars; length += words.at(-1).length) words.push(word());
  return words;
}
