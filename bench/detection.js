// Loops caught and healthy generations stopped: beside the first release and a peer, by source, with
// lower limits, and with each source left out of the choice of limits.
// Run: node bench/detection.js FILE, where FILE is gzipped JSON Lines of { label, source, text },
// and perhaps a `prompt`.

import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import * as peer from "llm-output-guard";
import { createStreamGuard } from "loopbrake";
import { releasedBuild } from "./released.js";
import { scaledRules } from "./scaled-rules.js";

const SCALES = [0.5, 0.65, 0.8, 0.9, 1, 1.1, 1.25, 1.5];
/** Limits must still be safe when they are this much of what they were. */
const MARGIN = 0.75;
const MOST_STOPPED = { asChosen: 0.0015, withMargin: 0.005 };
const LONG_BYTES = 64 * 1024;
const PEER_CHUNK_CHARACTERS = 16;

const [file] = process.argv.slice(2);
if (!file) throw new Error("usage: node bench/detection.js FILE");
const rows = gunzipSync(readFileSync(file))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map((row) => ({ ...row, source: row.source.split("@")[0], bytes: Buffer.byteLength(row.text) }));

/** By row, the offset at which a detector stops it. */
const stopsBy = (detector) =>
  new Map(rows.map((row) => [row, detector(row)]).filter(([, offset]) => offset !== undefined));

const ours = (options, create = createStreamGuard) =>
  stopsBy(({ text, prompt }) => {
    const guard = create(create === createStreamGuard ? { ...options, prompt } : options);
    const verdict = guard.push(text);
    guard.close();
    return verdict.action === "stop" ? verdict.evidence.offset : undefined;
  });

function peers({ text }) {
  const guard = peer.createStreamGuard(peer.presets.chat);
  for (
    let end = PEER_CHUNK_CHARACTERS;
    end - PEER_CHUNK_CHARACTERS < text.length;
    end += PEER_CHUNK_CHARACTERS
  ) {
    const verdict = guard.push(text.slice(end - PEER_CHUNK_CHARACTERS, end));
    if (verdict?.ok === false) return Buffer.byteLength(text.slice(0, end));
  }
}

const stopsAtScale = new Map();
function stopsAt(scale) {
  if (!stopsAtScale.has(scale)) stopsAtScale.set(scale, ours({ rules: scaledRules(scale) }));
  return stopsAtScale.get(scale);
}

const labelled = (chosen, label) => chosen.filter((row) => row.label === label);
const sum = (chosen, count) => chosen.reduce((total, row) => total + count(row), 0);
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(2)}%` : "");
const stopped = (stops, chosen) => chosen.filter((row) => stops.has(row)).length;

function share(stops, chosen) {
  const count = stopped(stops, chosen);
  return `${count} of ${chosen.length} ${percent(count, chosen.length)}`;
}

function figures(stops, chosen = rows) {
  const [healthy, loops] = [labelled(chosen, "healthy"), labelled(chosen, "loop")];
  const saved = sum(loops, (row) => row.bytes - (stops.get(row) ?? row.bytes));
  return {
    "healthy stopped": share(stops, healthy),
    "over 64 KiB": stopped(
      stops,
      healthy.filter((row) => row.bytes > LONG_BYTES),
    ),
    "loops caught": share(stops, loops),
    "loop bytes saved": percent(
      saved,
      sum(loops, (row) => row.bytes),
    ),
  };
}

/** The lowest limits that are safe on these rows, with their margin. */
function chooseScale(chosen) {
  const healthy = labelled(chosen, "healthy");
  const isWithin = (scale, most) => stopped(stopsAt(scale), healthy) <= most * healthy.length;
  const isSafe = (scale) =>
    isWithin(scale, MOST_STOPPED.asChosen) && isWithin(scale * MARGIN, MOST_STOPPED.withMargin);
  return SCALES.find(isSafe) ?? SCALES.at(-1);
}

const released = await import(pathToFileURL(`${releasedBuild()}/dist/index.js`));
console.table({
  balanced: figures(ours({})),
  "balanced, every limit 25% lower": figures(stopsAt(MARGIN)),
  strict: figures(ours({ preset: "strict" })),
  "first release, balanced": figures(ours({}, released.createStreamGuard)),
  "llm-output-guard, chat preset": figures(stopsBy(peers)),
});

const sources = [...new Set(rows.map(({ source }) => source))];
const bySource = (describe) =>
  Object.fromEntries(
    sources.map((name) => [
      name,
      describe(
        rows.filter((row) => row.source === name),
        name,
      ),
    ]),
  );

console.log("By source");
console.table(
  bySource((own) => ({
    ...figures(stopsAt(1), own),
    "healthy stopped, 25% lower": share(stopsAt(MARGIN), labelled(own, "healthy")),
    "loops caught, 25% lower": share(stopsAt(MARGIN), labelled(own, "loop")),
  })),
);

console.log("Each source under the limits that the others choose, as a multiple of balanced's");
console.table(
  bySource((own, name) => {
    const scale = chooseScale(rows.filter(({ source }) => source !== name));
    return { limits: scale, ...figures(stopsAt(scale), own) };
  }),
);
