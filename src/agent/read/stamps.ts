// Takes off what a harness wraps a result in. Which stamps there are is data, handed down from above.

import { isRecord } from "../../core/checks.js";
import type { Harness } from "../../core/harness.js";

export interface Stamps {
  remove(text: string): string;
  /** What a command printed, and the exit code that its harness wrote beside that. */
  splitExitCode(text: string): { printed: string; exitCode?: number };
}

const OUTPUT_LABEL = /^Output: ?|<\/?output>/gm;

export function stampsOf(harnesses: Harness[]): Stamps {
  const stamps = harnesses.flatMap((harness) => harness.stamps ?? []);
  const labels = harnesses.flatMap((harness) => harness.exitCodes ?? []);
  const exitCode = new RegExp(String.raw`^(?:${labels.join("|")})(-?\d{1,10})\b.*$`, "m");
  return {
    remove: (text) =>
      stamps.reduce(
        (rest, { mark, pattern }) => (rest.includes(mark) ? rest.replace(pattern, "") : rest),
        text,
      ),
    splitExitCode(text) {
      const match = exitCode.exec(text);
      const rest = match ? text.replace(match[0], "") : text;
      return {
        printed: rest.replace(OUTPUT_LABEL, "").trim(),
        exitCode: match ? Number(match[1]) : undefined,
      };
    },
  };
}

const isTextBlock = (block: unknown): block is { text: string } =>
  isRecord(block) && block.type === "text" && typeof block.text === "string";

/** The text of content blocks that hold nothing else; any other output as it is. */
export function joinTextBlocks(output: unknown): unknown {
  const isWrapper = isRecord(output) && Object.keys(output).length === 1;
  const blocks = isWrapper ? output.content : output;
  if (!Array.isArray(blocks) || blocks.length === 0 || !blocks.every(isTextBlock)) return output;
  return blocks.map(({ text }) => text).join("\n");
}
