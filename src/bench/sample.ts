/** The length of a long generation. */
const SAMPLE_CHARS = 190_000;

const SYLLABLES = "an be co da el fi go ha in jo ka le mi no or pa qui re sa to un ve wo ye".split(
  " ",
);

/** Made-up prose that never repeats itself, and is the same on every machine. */
export function sampleText(): string {
  let seed = 1;
  function roll(sides: number): number {
    seed = (seed * 48271) % 0x7fffffff;
    return seed % sides;
  }
  const some = (count: number, make: () => unknown) => Array.from({ length: count }, make);
  const word = () => some(1 + roll(3), () => SYLLABLES[roll(SYLLABLES.length)]).join("");
  let text = "";
  while (text.length < SAMPLE_CHARS) {
    text += `${some(6 + roll(14), word).join(" ")}.${roll(5) ? " " : "\n\n"}`;
  }
  return text;
}
