// The exact period, plainly: try every period at every byte. A run of copies is warned of once it
// has the copies and most of the span, and stopped once it has the copies and all of it.

import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { times } from "../text.js";

function hasPeriod(bytes, start, length, period) {
  for (let i = start + period; i < start + length; i++) {
    if (bytes[i] !== bytes[i - period]) return false;
  }
  return true;
}

/** The documented exception: a block such as "ababababa" may be warned of late. */
export const isCutPattern = (bytes, { start, period }) =>
  times(period >> 2, (i) => i + 1).some((inner) => hasPeriod(bytes, start, period, inner));

function isShortest(bytes, start, period) {
  for (let shorter = 1; shorter < period; shorter++) {
    if (period % shorter === 0 && hasPeriod(bytes, start, period, shorter)) return false;
  }
  return true;
}

/** Every stretch of two copies or more that can be made no longer, of a block with no shorter one. */
function* runs(bytes, maxPeriod) {
  for (let period = 1; period <= Math.min(maxPeriod, bytes.length / 2); period++) {
    for (let start = 0, end = period; end <= bytes.length; end++) {
      if (end < bytes.length && bytes[end] === bytes[end - period]) continue;
      if (end - start >= 2 * period && isShortest(bytes, start, period))
        yield { start, end, period };
      start = end + 1 - period;
    }
  }
}

/** Blocks of every kind get the one `span` here, but for short ones. */
export function periodFindings(bytes, limits) {
  const { warnCopies, stopCopies, growthPercent, grownBytes } = limits;
  return [...runs(bytes, limits.maxPeriod)].flatMap(({ start, end, period }) => {
    const setting = period < THRESHOLDS.spans.blockBytes ? limits.shortSpan : limits.span;
    const earned = Math.floor(setting * (growthPercent / (100 * 1024)) * start);
    const span = Math.max(setting, Math.min(earned, grownBytes));
    const at = (action, copies, bytesNeeded) => {
      const offset = start + Math.ceil(Math.max(copies * period, bytesNeeded));
      return { action, start, offset, period };
    };
    const warning = at(
      "warn",
      Math.min(warnCopies, stopCopies),
      (span * THRESHOLDS.period.warnPercent) / 100,
    );
    const stop = at("stop", stopCopies, span);
    const findings = warning.offset < stop.offset ? [warning, stop] : [stop];
    return findings.filter(({ offset }) => offset <= end);
  });
}
