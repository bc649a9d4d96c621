import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { times } from "../text.js";
import { grown } from "./scoring.js";
import { census, hasBlank, isGrid } from "./text.js";

const { warnPercent } = THRESHOLDS.period;
const { blockBytes, wordLetters } = THRESHOLDS.spans;

function hasPeriod(bytes, start, length, period) {
  for (let i = start + period; i < start + length; i++) {
    if (bytes[i] !== bytes[i - period]) return false;
  }
  return true;
}

/** The documented exception: a block such as "ababababa" may be warned of late. */
export const isCutPattern = (bytes, { start, period }) =>
  times(period >> 2, (i) => i + 1).some((inner) => hasPeriod(bytes, start, period, inner));

function allowance(bytes, settings, start, period, now) {
  const inBytes = (setting) => ({ setting, span: grown(settings, setting, start) });
  const inCopies = (setting) => ({ setting, span: settings[setting] * period, unit: period });
  const longer = (first, second) => (second.span > first.span ? second : first);
  if (period < blockBytes) return inBytes("shortSpanBytes");

  const block = census(bytes, now, Math.min(period + 3, 2048));
  let allowed = inBytes(block.hasEquals ? "equationSpanBytes" : "notationSpanBytes");
  if (block.letters >= wordLetters) allowed = inBytes("textSpanBytes");
  else if (isGrid(block)) {
    allowed = longer(inBytes("notationSpanBytes"), inCopies("dataCopies"));
    if (inBytes("dataSpanBytes").span < allowed.span) allowed = inBytes("dataSpanBytes");
  }
  const isBlank = hasBlank(bytes, now, Math.min(now - start, 2048));
  return isBlank ? longer(allowed, inCopies("blankCopies")) : allowed;
}

function judgeRun(bytes, settings, start, end, period) {
  const reach = (copies, span) => start + Math.ceil(Math.max(copies * period, span));
  const leastCopies = Math.min(settings.warnCopies, settings.stopCopies);
  const spans = ["text", "equation", "notation", "data"].map(
    (kind) => settings[`${kind}SpanBytes`],
  );
  const least = period < blockBytes ? settings.shortSpanBytes : Math.min(...spans);
  const examined = reach(leastCopies, (least * warnPercent) / 100);
  if (examined > end) return [];
  const divisors = times(period - 1, (i) => i + 1).filter((shorter) => period % shorter === 0);
  if (divisors.some((shorter) => hasPeriod(bytes, start, period, shorter))) return [];

  const { setting, span, unit = 1 } = allowance(bytes, settings, start, period, examined);
  const finding = (action, copiesName, copies, bytesNeeded) => ({
    action,
    start,
    offset: reach(copies, bytesNeeded),
    period,
    ...(settings[copiesName] * period >= bytesNeeded
      ? { setting: copiesName, limit: settings[copiesName] }
      : { setting, limit: Math.ceil(span / unit) }),
  });
  const warning = finding("warn", "warnCopies", leastCopies, (span * warnPercent) / 100);
  const stop = finding("stop", "stopCopies", settings.stopCopies, span);
  return (warning.offset < stop.offset ? [warning, stop] : [stop]).filter((f) => f.offset <= end);
}

/** Tries every period at every byte. */
export default function period(bytes, settings) {
  const findings = [];
  for (let period = 1; period <= Math.min(settings.maxPeriodBytes, bytes.length / 2); period++) {
    for (let start = 0, end = period; end <= bytes.length; end++) {
      if (end < bytes.length && bytes[end] === bytes[end - period]) continue;
      if (end - start >= 2 * period)
        findings.push(...judgeRun(bytes, settings, start, end, period));
      start = end + 1 - period;
    }
  }
  return findings;
}
