import type { Finding, Options } from "loopbrake";
import { RunScan } from "../../../src/scan/run.js";
import { type Mark, Trace, type TracedStep } from "../../../src/scan/trace.js";
import type { Entry } from "../../../src/transcripts/format.js";

/** A step, or something between steps, with what the guards found in it. */
export interface Row {
  item: TracedStep | Mark;
  findings: Finding[];
}

export const isStep = (item: Row["item"]): item is TracedStep => "status" in item;

/** Plays a run with the code behind `loopbrake scan`, so that the two agree. */
export async function judge(steps: Entry[][], request: string, options: Options): Promise<Row[]> {
  const trace = new Trace();
  const run = { info: { kind: "agent", format: "steps" }, place: { file: "" } } as const;
  const scan = await RunScan.start(run, options, trace);
  scan.push({ kind: "user", text: request });
  const rows = steps.flatMap((entries) => {
    const [step, mark, found] = [trace.steps.at(-1), trace.marks.at(-1), scan.findings.length];
    for (const entry of entries) scan.push(entry);
    const item = [trace.steps.at(-1), trace.marks.at(-1)].find((it) => it !== step && it !== mark);
    return item ? [{ item, findings: scan.findings.slice(found) }] : [];
  });
  scan.end();
  return rows;
}
