// Loops caught and healthy generations stopped: beside the last release and a peer, by source, with
// lower limits, and with each source left out of the choice of limits.
// Run: node bench/detection.js FILE…, each gzipped JSON Lines of { label, kind, source, text, prompt }.

import { pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import * as peer from "llm-output-guard";
import { createStreamGuard } from "loopbrake";
import { FINITE } from "../test/stream/samples.js";
import { bySource, leaveEachSourceOut, readRows } from "./refit.js";
import { releasedBuild } from "./released.js";
import { LIMITS, scaledRules } from "./scaled-rules.js";

const LONG_BYTES = 16 * 1024;
/** Healthy rows are also cut off here, to see whether that is taken for a loop. */
const CUT_SHARE = 0.7;
const PEER_CHUNK_CHARACTERS = 16;

const { values: flags, positionals: files } = parseArgs({
  allowPositionals: true,
  options: { peer: { type: "boolean" } },
});
if (!files.length) throw new Error("usage: node bench/detection.js FILE… [--peer]");

const withBytes = (row) => ({ ...row, bytes: Buffer.from(row.text) });
const rows = readRows(files).map(withBytes);

function stopOf({ bytes, prompt }, options, create = createStreamGuard) {
  const guard = create({ ...options, ...(prompt && { prompt }) });
  const verdict = guard.push(bytes);
  guard.close();
  return verdict.action === "stop" ? verdict.evidence.offset : undefined;
}

function isNamed(text, prompt) {
  const guard = createStreamGuard({ ...(prompt && { prompt }) });
  guard.push(text);
  const { action } = guard.cutOff();
  guard.close();
  return action !== "continue";
}

function peersStop({ text }) {
  const guard = peer.createStreamGuard(peer.presets.chat);
  for (let at = 0; at < text.length; at += PEER_CHUNK_CHARACTERS) {
    const end = at + PEER_CHUNK_CHARACTERS;
    if (guard.push(text.slice(at, end))?.ok === false) return Buffer.byteLength(text.slice(0, end));
  }
}

/** By row, the offset at which a detector stops it. */
const stopsBy = (detector) =>
  new Map(rows.map((row) => [row, detector(row)]).filter(([, offset]) => offset !== undefined));

const labelled = (chosen, label) => chosen.filter((row) => row.label === label);
const sum = (chosen, count) => chosen.reduce((total, row) => total + count(row), 0);
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(2)}%` : "");

function share(chosen, test) {
  const count = chosen.filter(test).length;
  return `${count} of ${chosen.length} ${percent(count, chosen.length)}`;
}

function figures(stops, chosen = rows) {
  const isStopped = (row) => stops.has(row);
  const loops = labelled(chosen, "loop");
  const size = (row) => row.bytes.length;
  const saved = sum(loops, (row) => size(row) - (stops.get(row) ?? size(row)));
  return {
    "healthy stopped": share(labelled(chosen, "healthy"), isStopped),
    "long loops stopped": share(
      loops.filter((row) => size(row) >= LONG_BYTES),
      isStopped,
    ),
    "loop bytes saved": percent(saved, sum(loops, size)),
  };
}

const stops = stopsBy((row) => stopOf(row));

function atTheTokenLimit(chosen) {
  const isLoopNamed = (row) =>
    stops.has(row) || (row.kind !== "ended" && isNamed(row.text, row.prompt));
  const isCutNamed = ({ text, prompt }) => isNamed(text.slice(0, CUT_SHARE * text.length), prompt);
  return {
    "loops named": share(labelled(chosen, "loop"), isLoopNamed),
    "healthy cut off and named": share(labelled(chosen, "healthy"), isCutNamed),
  };
}

const refit = await leaveEachSourceOut({
  rows,
  limits: LIMITS,
  judge: (row, scaleOf) => stopOf(row, { rules: scaledRules(scaleOf) }),
  alsoSpare: Object.values(FINITE).map((text) => withBytes({ text })),
});
const released = await import(pathToFileURL(`${releasedBuild("81bcd3b")}/dist/index.js`));
const lower = { rules: scaledRules(() => 0.75) };

console.table({
  balanced: figures(stops),
  "each source left out": figures(refit.stops),
  "every limit 25% lower": figures(stopsBy((row) => stopOf(row, lower))),
  strict: figures(stopsBy((row) => stopOf(row, { preset: "strict" }))),
  "81bcd3b": figures(stopsBy((row) => stopOf(row, {}, released.createStreamGuard))),
  // It takes minutes.
  ...(flags.peer && { "llm-output-guard, chat preset": figures(stopsBy(peersStop)) }),
});
console.table({ balanced: atTheTokenLimit(rows) });

const ofSource = (own) => ({
  ...figures(stops, own),
  ...atTheTokenLimit(own),
  "healthy stopped when left out": figures(refit.stops, own)["healthy stopped"],
});
console.table(
  Object.fromEntries([...bySource(rows)].map(([source, own]) => [source, ofSource(own)])),
);
