import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { Gauge, glancing, hashCodes, staleness, Tally, TILE } from "./scoring.js";
import { charactersEnding, roleOf, survey } from "./text.js";

const { leastNewBytes, sentenceReachBytes, suspectBytes, sentenceNumbers, fieldColons } =
  THRESHOLDS.phrases;

function settingFor(text) {
  if (text.isSentences && text.numbers < sentenceNumbers) return "sentenceBytes";
  if (text.isFormulas) return "formulaBytes";
  return text.isWords && text.colons < fieldColons ? "lineBytes" : null;
}

export default function phrases(bytes, settings) {
  const findings = [];
  const gauge = new Gauge(settings, findings);
  const tally = new Tally();
  let [start, codes, stopped] = [undefined, [], 0];
  glancing(bytes, (now, isGlance) => {
    if (isGlance) {
      start = undefined;
      gauge.restart(now - TILE);
    }
    let known = 0;
    for (const { character, code, end } of charactersEnding(bytes, now - TILE, now)) {
      const role = roleOf(character);
      if (role === "stop") stopped = end;
      if (role !== "stop" && !(role === "newline" && end - stopped > sentenceReachBytes)) {
        if (role !== "space" && role !== "newline") codes.push(code);
        continue;
      }
      if (start !== undefined && codes.length) {
        const sightings = tally.count(hashCodes(codes));
        const length = sightings ? end - start : Math.max(end - start, leastNewBytes);
        gauge.move(staleness(sightings, length), end);
        if (sightings) known += length;
      }
      if (start === undefined || codes.length) [start, codes] = [end, []];
    }
    if (gauge.needsCharge) gauge.charge(settingFor(survey(bytes, now)));
    gauge.judge(now);
    return gauge.score > 0 || known >= suspectBytes;
  });
  return findings;
}
