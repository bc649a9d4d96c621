import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { glancing, hashCodes, Tally } from "./scoring.js";
import { census, isGrid } from "./text.js";

const { warnPercent, minRowBytes, maxRowBytes, recycledPercent, heightPercent } = THRESHOLDS.grid;

export default function grid(bytes, { stopRows }) {
  const findings = [];
  const tally = new Tally();
  let [start, end, rows, recycled, warned] = [0, 0, 0, 0, false];
  const restart = (offset) => {
    [start, end, rows, recycled, warned] = [offset, offset, 0, 0, false];
  };
  glancing(bytes, (offset) => {
    if (!isGrid(census(bytes, offset, 32))) {
      restart(offset);
      return false;
    }
    for (const line of bytes.toString("latin1", end, offset).match(/[^\n]*\n/g) ?? []) {
      end += line.length;
      const fits = line.length >= minRowBytes && line.length <= maxRowBytes;
      if (fits && isGrid(census(bytes, end, line.length))) {
        rows++;
        if (tally.count(hashCodes([...Buffer.from(line, "latin1")]), 1)) recycled++;
      } else restart(end);
    }
    if (!rows || 100 * recycled < recycledPercent * rows) return true;
    const width = Math.ceil((end - start) / rows);
    const limit = Math.max(stopRows, Math.ceil((width * heightPercent) / 100));
    if (rows >= limit || (!warned && 100 * rows >= warnPercent * limit)) {
      warned = true;
      const action = rows >= limit ? "stop" : "warn";
      findings.push({ action, start, offset, setting: "stopRows", limit, rows });
    }
    return true;
  });
  return findings;
}
