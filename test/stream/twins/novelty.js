// Novelty, plainly: cut the text into units, and count how often each has come before. The kernel
// hashes its units, samples some and forgets old ones. This keeps every one, as a string.

import { THRESHOLDS } from "../../../src/core/stream-presets.js";
import { times } from "../text.js";

/** Adds to each unit how often its text came before. */
function withSightings(units) {
  const counts = new Map();
  return units.map((unit) => {
    const sightings = counts.get(unit.text) ?? 0;
    counts.set(unit.text, sightings + 1);
    return { ...unit, sightings };
  });
}

/** The `width` characters that end at each place. */
export const shingles = (text, width) =>
  times(text.length - width, (i) => ({
    text: text.slice(i, i + width),
    start: i + width - 1,
    end: i + width,
  }));

/** What lies between matches of `ends`, in lower case and with single spaces. */
export const cutAt = (text, ends) =>
  [...text.matchAll(new RegExp(`([^${ends}]*)[${ends}]`, "gy"))].map((match) => ({
    text: match[1].toLowerCase().trim().replace(/\s+/g, " "),
    start: match.index,
    end: match.index + match[0].length,
  }));

/** Where stale text has first outweighed new text by `limit` bytes; else Infinity. */
export function staleBy(units, limit, relief) {
  let score = 0;
  for (const { sightings, start, end } of withSightings(units)) {
    score = Math.max(0, score + ([-relief, 0, 0.5][sightings] ?? 1) * (end - start));
    if (score >= limit) return end;
  }
  return Infinity;
}

/** The warnings that a share of the long lines are duplicates. New lines in a row end each. */
export function duplicateLines(text, { warnPercent, minLineBytes, minRecurringLines }) {
  const long = cutAt(text, "\n").filter((line) => line.text.length >= minLineBytes);
  const warnings = [];
  let [duplicates, recurring, freshInARow, start, warned] = [0, 0, 0, undefined, false];
  for (const [i, line] of withSightings(long).entries()) {
    freshInARow = line.sightings ? 0 : freshInARow + 1;
    if (freshInARow >= THRESHOLDS["duplicate-lines"].freshLines)
      [start, warned] = [undefined, false];
    if (!line.sightings) continue;
    duplicates++;
    if (line.sightings === 1) recurring++;
    start ??= line.start;
    if (warned || recurring < minRecurringLines) continue;
    warned = 100 * duplicates >= warnPercent * (i + 1);
    if (warned) warnings.push({ start, offset: line.end, lines: i + 1, duplicates });
  }
  return warnings;
}
