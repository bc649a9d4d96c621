// What `trim` leaves of real loops, and how long it delays healthy text. It fails if a trimmed reply
// ends in mid-word or in an open code block, or is empty though the loop began later.
// Run: node bench/trim.js FILE..., where each is gzipped JSON Lines of { id, label, text, prompt? }.

import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { guardStream } from "loopbrake/streams";

/** About two tokens. */
const PIECE = /.{1,8}/gsu;

const files = process.argv.slice(2);
if (files.length === 0) throw new Error("usage: node bench/trim.js FILE...");
const rows = files.flatMap((file) =>
  String(gunzipSync(readFileSync(file)))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line)),
);

/** What a reader gets, and how many characters it was behind the model, at most and in all. */
async function read({ prompt }, pieces) {
  const seen = { shown: "", longestWait: 0, delayed: 0 };
  let written = 0;
  async function* source() {
    for (const piece of pieces) {
      written += piece.length;
      yield piece;
      if (written > seen.shown.length) seen.delayed += piece.length;
      seen.longestWait = Math.max(seen.longestWait, written - seen.shown.length);
    }
  }
  try {
    for await (const piece of guardStream(source(), { trim: true, prompt })) seen.shown += piece;
  } catch (error) {
    if (!error.finding) throw error;
    seen.finding = error.finding;
  }
  return { ...seen, written };
}

/** How many characters of `text` are in `shown`, before any closing marks. */
function keptLength(text, shown) {
  let length = 0;
  while (length < shown.length && shown[length] === text[length]) length++;
  return length;
}

function endOf(text, { shown, finding }) {
  if (shown === "") return finding.evidence.start === 0 ? "nothing" : "FAULT: empty";
  const fences =
    shown
      .split("</think>")
      .at(-1)
      .match(/^[\s>]*([-*] |\d+\. )?```[^`\n]*$/gm) ?? [];
  const isOpen = fences.reduce((open, fence) => !open || !fence.trim().endsWith("```"), false);
  if (isOpen) return "FAULT: open code block";
  const length = keptLength(text, shown);
  const kept = text.slice(0, length).trimEnd();
  const rest = text.slice(kept.length);
  if (/^[ \t]*([\r\n]|$)/.test(rest) || /[.!?…。！？][\p{Pf}\p{Pe}"'*_]*$/u.test(kept)) {
    return "a line or a sentence";
  }
  if (!/[\p{L}\p{N}]$/u.test(kept) || !/^[\p{L}\p{N}]/u.test(rest)) return "a word or a sign";
  return shown[length] === "…" ? "a word with no end, marked …" : "FAULT: mid-word";
}

const quantile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
const sum = (values) => values.reduce((total, value) => total + value, 0);
const spread = (values) =>
  `median ${quantile(values, 0.5)}, 95th percentile ${quantile(values, 0.95)}`;

const ends = {};
const dropped = [];
const extra = [];
const healthy = [];
for (const row of rows) {
  const streamed = await read(row, row.text.match(PIECE) ?? []);
  if (!streamed.finding) {
    if (streamed.shown !== row.text) throw new Error(`${row.id} was changed with no finding`);
    if (row.label === "healthy") healthy.push(streamed);
  } else if (row.label === "loop") {
    const whole = await read(row, [row.text]);
    for (const [way, seen] of Object.entries({ streamed, whole })) {
      const end = endOf(row.text, seen);
      ends[end] ??= { streamed: 0, whole: 0 };
      ends[end][way]++;
      if (!end.startsWith("FAULT")) continue;
      console.error(`${row.id}, ${way}: ${end}: ${JSON.stringify(seen.shown.slice(-80))}`);
      process.exitCode = 1;
    }
    dropped.push(streamed.written - streamed.shown.length);
    extra.push(Math.max(streamed.shown.length - whole.shown.length, 0));
  }
}

console.log(`${dropped.length} stopped loops end at:`);
console.table(ends);
console.log(`Characters dropped from a stream: ${spread(dropped)}`);
console.log(`Characters shown past the first copy: ${spread(extra)}`);
const waits = healthy.map(({ longestWait }) => longestWait).filter((wait) => wait > 0);
const share =
  sum(healthy.map(({ delayed }) => delayed)) / sum(healthy.map(({ written }) => written));
console.log(`Of ${healthy.length} healthy replies, ${waits.length} were ever held.`);
console.log(`Their longest wait in characters: ${spread(waits)}`);
console.log(`Share of all healthy text that was delayed: ${(100 * share).toFixed(2)}%`);
