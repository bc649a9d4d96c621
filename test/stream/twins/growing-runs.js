import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { Gauge, glancing, TILE } from "./scoring.js";
import { charactersEnding } from "./text.js";

const { runBytes, leastPercent, patienceBytes, patienceRuns } = THRESHOLDS["growing-runs"];

export default function growingRuns(bytes, settings) {
  const findings = [];
  const gauge = new Gauge(settings, findings);
  let [run, longest, grewAt] = [{}, 0, 0];
  glancing(bytes, (now) => {
    if (!gauge.score) {
      gauge.restart(now - TILE);
      [run, longest] = [{ end: now - TILE }, 0];
    }
    let covered = 0;
    for (const { code, end } of charactersEnding(bytes, now - TILE, now)) {
      if (code !== run.code) run = { code, start: run.end, counted: 0 };
      run.end = end;
      const length = end - run.start;
      if (length < runBytes) continue;
      covered += length - run.counted;
      run.counted = length;
      if (length > longest) [longest, grewAt] = [length, now];
    }
    if (now - grewAt > Math.max(patienceBytes, patienceRuns * longest)) gauge.restart(now);
    else gauge.move(100 * covered >= leastPercent * TILE ? TILE : -TILE, now);
    if (gauge.needsCharge) gauge.charge("stopBytes");
    gauge.judge(now);
    return gauge.score > 0;
  });
  return findings;
}
