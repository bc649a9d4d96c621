// Loops caught and healthy generations stopped, source by source and beside a peer.
// Run: node bench/detection.js FILE, where FILE is gzipped JSON Lines of { label, source, text }.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as peer from "llm-output-guard";
import { createStreamGuard } from "loopbrake";

const CHUNK_CHARACTERS = 16;

const [file] = process.argv.slice(2);
if (!file) throw new Error("usage: node bench/detection.js FILE");
const rows = gunzipSync(readFileSync(file))
  .toString()
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** The bytes of `text` that were not yet pushed when `stops` said so; undefined if it never did. */
function bytesSaved(text, stops) {
  for (let at = 0; at < text.length; at += CHUNK_CHARACTERS) {
    const end = at + CHUNK_CHARACTERS;
    if (stops(text.slice(at, end))) return Buffer.byteLength(text.slice(end));
  }
}

const ours = (options) => (text) => {
  const guard = createStreamGuard(options);
  const saved = bytesSaved(text, (chunk) => guard.push(chunk).action === "stop");
  guard.close();
  return saved;
};

function peers(text) {
  const guard = peer.createStreamGuard(peer.presets.chat);
  return bytesSaved(text, (chunk) => guard.push(chunk)?.ok === false);
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const percent = (part, whole) => (whole ? `${((100 * part) / whole).toFixed(2)}%` : "");

function score(detector, chosen) {
  const [healthy, loops] = ["healthy", "loop"].map((label) =>
    chosen.filter((row) => row.label === label),
  );
  const stops = (group) =>
    group.map(({ text }) => detector(text)).filter((saved) => saved !== undefined);
  const [wrong, right] = [stops(healthy), stops(loops)];
  const count = (part, whole) =>
    `${part.length} of ${whole.length} ${percent(part.length, whole.length)}`;
  return {
    "healthy stopped": count(wrong, healthy),
    "loops caught": count(right, loops),
    "loop bytes saved": percent(sum(right), sum(loops.map(({ text }) => Buffer.byteLength(text)))),
  };
}

console.table({
  balanced: score(ours(), rows),
  strict: score(ours({ preset: "strict" }), rows),
  "balanced, period alone": score(ours({ rules: { drift: false } }), rows),
  "llm-output-guard, chat preset": score(peers, rows),
});

const sourceOf = (row) => row.source.split("@")[0];
const bySource = [...new Set(rows.map(sourceOf))].map((source) => [
  source,
  score(
    ours(),
    rows.filter((row) => sourceOf(row) === source),
  ),
]);
console.table(Object.fromEntries(bySource));
