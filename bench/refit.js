// How a guard does on a source that had no say in its limits. For each source in turn, every limit
// is chosen afresh from the healthy rows of the other sources, and the guard is then run on it.
//
// A limit is chosen by itself, while all the others are at their highest: it gets the lowest step of
// a ladder that spares the healthy rows, and then one step more for margin. Only the limits are
// fitted again. The rules themselves were written with every source in view.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";

/** Multiples of a limit's default. */
const LADDER = [0.25, 0.35, 0.5, 0.65, 0.8, 1, 1.25, 1.6, 2];
const HIGHEST = LADDER.length - 1;

/** Reads gzipped JSON Lines. A `source` is cut at its "@", so that it names a repository. */
export const readRows = (files) =>
  files
    .flatMap((file) => gunzipSync(readFileSync(file)).toString().trim().split("\n"))
    .map((line) => JSON.parse(line))
    .map((row) => ({ ...row, source: row.source.split("@")[0] }));

export function bySource(rows) {
  const sources = new Map(rows.map(({ source }) => [source, []]));
  for (const row of rows) sources.get(row.source).push(row);
  return sources;
}

/** For each limit, the healthy rows that it can stop, each with the lowest step that spares it. */
async function stepsNeeded(healthy, limits, judge) {
  const isStopped = async (row, stepOf) =>
    (await judge(row, (limit) => LADDER[stepOf(limit)])) !== undefined;
  const needs = new Map(limits.map((limit) => [limit, []]));
  for (const row of healthy) {
    // No choice on the ladder changes what becomes of such a row.
    if (!(await isStopped(row, () => 0)) || (await isStopped(row, () => HIGHEST))) continue;
    for (const limit of limits) {
      let step = 0;
      while (await isStopped(row, (other) => (other === limit ? step : HIGHEST))) step++;
      if (step) needs.get(limit).push({ source: row.source, step });
    }
  }
  return needs;
}

/**
 * @param rows       each has a `source` and a `label`; those labelled "healthy" choose the limits
 * @param limits     the names of the limits to choose
 * @param judge      `(row, scaleOf)` runs the guard with each limit times `scaleOf(name)`, and gives
 *                   where it stopped the row, or undefined. It may be async.
 * @param alsoSpare  made-up healthy rows, which have a say in every choice and are never scored
 * @param tolerance  the share of the healthy rows that one limit may stop
 * @returns `stops`, a map from each row that was stopped, with its source left out, to where; and
 *          `scales`, a map from each source to the multiples that the others chose, by limit
 */
export async function leaveEachSourceOut({ rows, limits, judge, alsoSpare = [], tolerance = 0 }) {
  const healthy = rows.filter(({ label }) => label === "healthy");
  const needs = await stepsNeeded([...healthy, ...alsoSpare], limits, judge);
  const stops = new Map();
  const scales = new Map();
  for (const [source, own] of bySource(rows)) {
    const isOthers = (row) => row.source !== source;
    const tolerated = Math.floor(tolerance * healthy.filter(isOthers).length);
    const choose = (limit) => {
      const steps = needs
        .get(limit)
        .filter(isOthers)
        .map(({ step }) => step);
      const lowest = steps.sort((a, b) => b - a)[tolerated] ?? 0;
      return LADDER[Math.min(lowest + 1, HIGHEST)];
    };
    const chosen = Object.fromEntries(limits.map((limit) => [limit, choose(limit)]));
    scales.set(source, chosen);
    for (const row of own) {
      const stop = await judge(row, (limit) => chosen[limit]);
      if (stop !== undefined) stops.set(row, stop);
    }
  }
  return { stops, scales };
}
