// Judges what a step added, by comparing its output with what the run has already seen.

import type { StepRef } from "../core/agent-evidence.js";
import type { ToolResult } from "../core/agent-options.js";
import { CAPS, PROGRESS } from "../core/agent-presets.js";
import { causesIn, type ErrorPrint, hasFailed, printError } from "./failure.js";
import { hash32 } from "./fingerprint.js";
import { best, type Gain, isFresh, isIdle } from "./gain.js";
import { type Output, readOutput } from "./output.js";
import type { Recall, Write } from "./recall.js";
import { parseJson, serialize } from "./serialize.js";
import type { Call } from "./tools.js";
import { excerpt } from "./util.js";

/** A call with its result: plain JSON, with no content but `sample` and `write.path`. */
export interface Step {
  call: Call;
  ref: StepRef;
  /** Fingerprints of the output; the masked one covers the exit code too. */
  raw: string;
  masked: string;
  gain: Gain;
  newArgs: boolean;
  write?: Write;
  error?: ErrorPrint;
  sample?: string;
}

const NO_MATCH =
  /^\W*(?:$|(?:found )?(?:no|0|zero) (?:\w+ )?(?:results?|match|files?|hits|items|entries)|nothing )/i;

const isAnswer = ({ ends }: Output) => ends.length < PROGRESS.answerChars;
const isEmpty = (output: Output) => isAnswer(output) && NO_MATCH.test(output.ends);

/** An answer without the words of its question, which would make each stock reply look new. */
function withoutEcho(answer: string, args: unknown): string {
  let rest = answer;
  const remove = (echo: string) => {
    if (echo.length >= PROGRESS.echoChars) rest = rest.replaceAll(echo, "");
  };
  serialize(parseJson(args), () => {}, remove);
  return rest;
}

/** What the output's lines add. New digits in old lines are news, unless they only frame the rest. */
function contentGain({ error, newArgs }: Step, output: Output, recall: Recall): Gain {
  const { gain, renumbered } = recall.seeLines(output);
  const framePercent = error || newArgs ? PROGRESS.framePercent : 0;
  return 100 * renumbered > framePercent * output.lines.length ? "news" : gain;
}

/** `step.gain` arrives as what the call's arguments add. */
function gainOf(step: Step, args: unknown, output: Output, recall: Recall): Gain {
  const { call, newArgs, write, error } = step;
  const { id, category } = call;
  const checking = recall.seeRun(id) && !newArgs;
  const content = contentGain(step, output, recall);
  const empty = isEmpty(output);

  if (write?.file !== undefined) return write.effect === "changed" ? "change" : "idle";
  if (error) {
    const cause = recall.see(hash32(JSON.stringify(error)));
    return empty && newArgs ? "empty" : best(cause, content);
  }
  if (category === "reply") return content;
  if (category === "plan") return newArgs ? "neutral" : "idle";
  // A tool of no known kind is taken to act, unless it says that it found nothing.
  const looked = category === "exploration" || category === "wait";
  const acted = category === "action" || !(looked || (empty && output.lines.length > 0));
  if (acted && newArgs) return step.gain === "news" ? "change" : "neutral";
  if (isAnswer(output) && isFresh(recall.see(hash32(id + step.masked)))) {
    const stock =
      empty || (newArgs && !isFresh(recall.see(hash32(withoutEcho(output.ends, args)))));
    return stock ? "empty" : best(content, "empty");
  }
  return isIdle(content) && checking ? "neutral" : content;
}

export function readStep(
  call: Call,
  ref: StepRef,
  args: unknown,
  result: ToolResult,
  recall: Recall,
  redact: boolean,
): Step {
  const output = readOutput(result.output);
  const reading = call.category === "exploration";
  const acting = call.category === "action";
  // A search that finds nothing exits with 1, and has not failed.
  const foundNothing = reading && isEmpty(output) && !result.isError;
  const failed = !foundNothing && hasFailed(result, output.ends, reading);
  const causes = failed ? causesIn(output.ends) : undefined;
  const asked = recall.see(hash32(call.id));
  const newArgs = isFresh(asked);

  const file = result.file && !failed ? recall.seeFile(result.file) : undefined;
  // A tool of no known kind that names a file may only have read it.
  let write = acting || (!reading && result.file?.hashBefore) ? file : undefined;
  if (write && !redact) write.path = excerpt(String(result.file?.path), CAPS.sampleChars);
  if (acting && newArgs && !failed) write ??= { effect: "changed" };

  const step: Step = {
    call,
    ref,
    raw: output.raw,
    masked: `${output.masked}:${result.exitCode ?? Number(failed)}`,
    gain: asked,
    newArgs,
    write,
    error: causes && printError(causes, output.ends),
    sample: redact ? undefined : excerpt(causes?.join("\n") ?? output.ends, CAPS.sampleChars),
  };
  step.gain = gainOf(step, args, output, recall);
  // To fail or to act as before the compaction is not to read what it dropped.
  if (step.gain === "reread" && (failed || acting)) step.gain = "idle";
  return step;
}
