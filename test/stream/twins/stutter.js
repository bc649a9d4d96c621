import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { Gauge, glancing, TILE } from "./scoring.js";
import { charactersEnding, roleOf, survey } from "./text.js";

const { recentWords, suspectBytes, relief, newlineBytes } = THRESHOLDS.stutter;
const NO_WORD_BYTES = { newline: newlineBytes, digit: 1, sign: 1 };

export default function stutter(bytes, settings) {
  const findings = [];
  const gauge = new Gauge(settings, findings);
  let [words, letters, lastEnd] = [[], "", 0];
  glancing(bytes, (now, isGlance) => {
    const from = now - (isGlance ? 64 : TILE);
    if (isGlance) {
      [words, letters, lastEnd] = [[], "", from];
      gauge.restart(from);
    }
    for (const { character, end } of charactersEnding(bytes, from, now)) {
      const role = roleOf(character);
      if (/letter|ideograph/.test(role)) {
        letters += character < "\x80" ? character.toLowerCase() : character;
      }
      if (role === "letter") continue;
      if (letters) {
        const equals = words.slice(-recentWords).filter((word) => word.letters === letters);
        for (const word of equals) word.loneBytes = 0;
        const length = end - lastEnd;
        gauge.move(
          (equals.length ? length : 0) - relief * (words.at(-recentWords)?.loneBytes ?? 0),
          end,
        );
        words.push({ letters, loneBytes: equals.length ? 0 : length });
        [letters, lastEnd] = ["", end];
      }
      gauge.move(-relief * (NO_WORD_BYTES[role] ?? 0), end);
    }
    if (gauge.needsCharge) gauge.charge(survey(bytes, now).hasAlphabet ? "stopBytes" : null);
    gauge.judge(now);
    return gauge.score >= suspectBytes;
  });
  return findings;
}
