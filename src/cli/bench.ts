import { createReadStream } from "node:fs";
import { cpus } from "node:os";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { BATCH_ROWS, type Costs, measureCosts, TOKEN_CHARS } from "../bench/costs.js";
import { sampleText } from "../bench/sample.js";
import { count, number, size } from "../scan/wording.js";
import { decode } from "../transcripts/encoding.js";
import { reason } from "../transcripts/errors.js";
import { STDIN } from "../transcripts/inputs.js";
import { addOptionFlags, type OptionFlags, readOptions } from "./options.js";
import { printable } from "./terminal.js";

/** More text would make the command slow, and its figures no better. */
const MAX_BYTES = 512 * 1024;

const WAYS: Record<keyof Costs["nanoseconds"], string> = {
  floor: "only copying it (the floor)",
  strings: "push(), a token at a time",
  bulk: "push(), all bytes at once",
  ids: `step(), ${BATCH_ROWS} rows of ids`,
};

export function define(command: Command): void {
  command
    .summary("measure what the guard costs a token on this machine")
    .description(
      `Measures what the guard costs a token, beside the cost of only copying it. It reads the first ${size(MAX_BYTES)} of a plain text file as one generation.`,
    )
    .argument("[file]", "plain text; - for standard input, or none for made-up prose");
  addOptionFlags(command).action(run);
}

async function* firstBytes(source: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  let left = MAX_BYTES;
  for await (const chunk of source) {
    yield chunk.subarray(0, left);
    left -= chunk.length;
    if (left <= 0) return;
  }
}

async function readText(file: string): Promise<string> {
  try {
    const text = decode(
      await buffer(firstBytes(file === STDIN ? process.stdin : createReadStream(file))),
    );
    if (text === "") throw new Error("there is no text to measure");
    if (text.includes("\0")) throw new Error("this is not plain text; unpack or export it first");
    return text;
  } catch (error) {
    throw new Error(`${file}: ${reason(error)}`, { cause: error });
  }
}

async function run(file: string | undefined, flags: OptionFlags): Promise<void> {
  const options = readOptions(flags);
  const text = file === undefined ? sampleText() : await readText(file);
  const { tokens, stop, nanoseconds } = measureCosts(text, options);

  const row = (way: string, cost: string, ratio: string) =>
    `${way.padEnd(30)}${cost.padStart(12)}${ratio.padStart(10)}`;
  const lines = [
    `${printable(file ?? "Made-up prose")}: ${count(tokens, "token")} of ${TOKEN_CHARS} characters`,
    `Node ${process.version} on ${cpus()[0]?.model ?? process.arch}`,
    "",
    row("", "ns a token", "/ floor"),
    ...Object.entries(WAYS).map(([name, way]) => {
      const cost = nanoseconds[name as keyof typeof WAYS];
      return row(way, cost.toFixed(1), (cost / nanoseconds.floor).toFixed(2));
    }),
    "",
    "Each cost includes opening and closing the guard, which weighs more in a short text.",
  ];
  if (stop) {
    const offset = number(stop.evidence.offset);
    lines.push(
      `The ${stop.rule} rule stopped this text at byte ${offset}; the rest was not measured.`,
    );
  }
  process.stdout.write(`${lines.join("\n")}\n`);
}
