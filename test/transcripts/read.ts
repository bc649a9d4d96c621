import { scan } from "../../src/scan/scan.js";
import { readInput } from "../../src/transcripts/read.js";

const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

function tell(entry) {
  const exit = entry.exitCode === undefined ? "" : ` (exit ${entry.exitCode})`;
  if (entry.kind === "call") return `call ${entry.name} ${asText(entry.args)}`;
  if (entry.kind === "result") return `result ${asText(entry.output)}${exit}`;
  if (entry.kind === "raw") return `raw ${entry.chunk}`;
  return entry.text === undefined ? entry.kind : `${entry.channel ?? entry.kind} ${entry.text}`;
}

/** Each run's format and a line for each of its entries, and each problem with its line. */
export async function gather(events) {
  const entries = new Map();
  const read = { runs: [], problems: [] };
  for await (const { type, run, problem, entries: more = [] } of events) {
    if (type === "problem") read.problems.push(`${problem.line ?? "-"}: ${problem.message}`);
    const all = [...(entries.get(run) ?? []), ...more.filter(({ kind }) => kind !== "pass")];
    entries.set(run, all);
    if (type !== "end") continue;
    const chunks = all.map(({ chunk }) => chunk);
    const whole = Buffer.isBuffer(chunks[0])
      ? [{ kind: "raw", chunk: Buffer.concat(chunks) }]
      : all;
    read.runs.push([run.info.format, whole.map(tell)]);
  }
  return read;
}

function eventsOf(content, { file = "input", chunkBytes = 65_536, ...options } = {}) {
  const bytes = Buffer.from(content);
  async function* open() {
    for (let at = 0; at < bytes.length; at += chunkBytes) yield bytes.subarray(at, at + chunkBytes);
  }
  return readInput({ file, open }, options);
}

export const read = (content, options) => gather(eventsOf(content, options));

export async function entriesIn(content, kind) {
  const all = [];
  for await (const { entries = [] } of eventsOf(content)) all.push(...entries);
  return all.filter((entry) => entry.kind === kind);
}

/** What the guards make of a file. */
export async function scanned(content, options = {}) {
  const found = { runs: [], problems: [], notes: [] };
  for await (const { run, problem, skipped } of scan(eventsOf(content), { options, models: {} })) {
    if (run) found.runs.push(run);
    else found[problem ? "problems" : "notes"].push((problem ?? skipped).message);
  }
  return found;
}
