import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { Gauge, glancing, TILE } from "./scoring.js";
import { charactersEnding, roleOf, survey } from "./text.js";

const { leastWords, mostSigns, shortLetters, speechPercent } = THRESHOLDS["run-on"];
const CODES = { letter: "l", ideograph: "l ", space: " ", comma: ",", digit: "#", sign: "#" };

export default function runOn(bytes, settings) {
  const findings = [];
  const gauge = new Gauge(settings, findings);
  let sinceCharge = [];
  glancing(bytes, (now) => {
    if (!gauge.score) {
      gauge.restart(now - TILE);
      sinceCharge = [];
    }
    const shape = charactersEnding(bytes, now - TILE, now)
      .map(({ character }) => CODES[roleOf(character)] ?? ".")
      .join("");
    const bare = shape.replaceAll("#", "");
    const words = bare.match(/l+[ ,]/g) ?? [];
    sinceCharge.push(...words);
    const isWords = words.length >= leastWords && shape.length - bare.length <= mostSigns;
    if (isWords && !shape.includes(".")) gauge.move(TILE, now);
    else gauge.restart(now);

    if (gauge.needsCharge) {
      const joints = sinceCharge.filter((w) => w.length - 1 <= shortLetters || w.endsWith(","));
      const isSalad = 100 * joints.length < speechPercent * sinceCharge.length;
      gauge.charge(survey(bytes, now).hasAlphabet ? `${isSalad ? "salad" : "speech"}Bytes` : null);
      sinceCharge = [];
    }
    gauge.judge(now);
    return gauge.score > 0;
  });
  return findings;
}
