// Judges what a step added, by comparing its output with what the run has already seen.

import type { StepRef } from "../core/agent-evidence.js";
import type { ToolResult } from "../core/agent-options.js";
import { CAPS, PROGRESS } from "../core/agent-presets.js";
import { type ErrorPrint, errorText, hasFailed, printError } from "./failure.js";
import { hash32 } from "./fingerprint.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import { type Output, readOutput } from "./output.js";
import type { Recall, Write } from "./recall.js";
import type { Call } from "./tools.js";
import { excerpt } from "./util.js";

/** What a result showed: plain JSON, with no content but `sample` and `write.path`. */
interface Outcome {
  raw: string;
  masked: string;
  gain: Gain;
  newArgs: boolean;
  write?: Write;
  error?: ErrorPrint;
  sample?: string;
}

export interface Step extends Call, Outcome {
  ref: StepRef;
}

const NO_MATCH =
  /^\W*(?:$|(?:found )?(?:no|0|zero) (?:\w+ )?(?:results?|match|files?|hits|items|entries)|nothing )/i;

const isAnswer = ({ ends }: Output) => ends.length < PROGRESS.answerChars;
const isEmpty = (output: Output) => isAnswer(output) && NO_MATCH.test(output.ends);

/** An answer without the words of its question, which would make each stock reply look new. */
function withoutEcho(answer: string, args: unknown): string {
  const given = typeof args === "object" && args !== null ? Object.values(args) : [args];
  const echoes = given.filter(
    (value): value is string => typeof value === "string" && value.length > 3,
  );
  return echoes.reduce((rest, echo) => rest.replaceAll(echo, ""), answer);
}

export function judgeResult(
  call: Call,
  args: unknown,
  result: ToolResult,
  recall: Recall,
  redact: boolean,
): Outcome {
  const { id, category } = call;
  const output = readOutput(result.output);
  const reading = category === "exploration";
  const acting = !reading && category !== "plan" && category !== "wait";
  const empty = isEmpty(output);
  // A search that finds nothing exits with 1, and has not failed.
  const failed = hasFailed(result, output.ends, reading) && !(reading && empty && !result.isError);
  const cause = failed ? errorText(output.ends) : undefined;
  const error = cause === undefined ? undefined : printError(cause, output.ends);

  const asked = recall.see(hash32(id));
  const newArgs = isFresh(asked);
  const checking = recall.seeRun(id) && !newArgs;
  const lines = recall.seeLines(output);
  const file = result.file && !failed ? recall.seeFile(result.file) : undefined;
  let write = reading ? undefined : file;
  if (write && !redact) write.path = excerpt(String(result.file?.path), CAPS.sampleChars);
  if (category === "action" && newArgs && !failed) write ??= { effect: "changed" };

  const framed = 100 * lines.renumbered <= output.lines.length * PROGRESS.framePercent;
  const content = lines.renumbered === 0 || (framed && (failed || newArgs)) ? lines.gain : "news";

  function gainOf(): Gain {
    if (write?.file !== undefined) return write.effect === "changed" ? "change" : "idle";
    if (error) {
      const seen = recall.see(hash32(JSON.stringify(error)));
      if (empty && newArgs) return "empty";
      return best(seen, content);
    }
    if (category === "plan") return newArgs ? "neutral" : "idle";
    if (acting && newArgs && (category === "action" || !empty || output.lines.length === 0)) {
      return asked === "news" ? "change" : "neutral";
    }
    if (isAnswer(output)) {
      const pair = recall.see(hash32(id + output.masked));
      const stock =
        empty || (newArgs && !isFresh(recall.see(hash32(withoutEcho(output.ends, args)))));
      if (isFresh(pair)) return stock ? "empty" : best(content, "empty");
    }
    return isIdle(content) && checking ? "neutral" : content;
  }

  const gain = gainOf();
  return {
    raw: output.raw,
    masked: output.masked,
    // To fail or to act as before the compaction is not to read what it dropped.
    gain: gain === "reread" && (failed || category === "action") ? "idle" : gain,
    newArgs,
    write,
    error,
    sample: redact ? undefined : excerpt(cause ?? output.ends, CAPS.sampleChars),
  };
}
