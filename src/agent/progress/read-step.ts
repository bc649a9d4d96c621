// Reads a call's result into a step: whether it failed, what it wrote, and what it added.

import type { StepRef } from "../../core/agent-evidence.js";
import type { ToolResult } from "../../core/agent-options.js";
import { CAPS, PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { foundNothing, isBareReceipt, saysNotYet } from "../read/answers.js";
import { type Call, isOnScreen, isWrite } from "../read/call.js";
import { causesIn, hasFailed, printError } from "../read/failure.js";
import { isShort, type Output, readOutput } from "../read/output.js";
import type { Stamps } from "../read/stamps.js";
import { excerpt } from "../util.js";
import { isFresh, isProgress } from "./gain.js";
import { progressOf } from "./progress.js";
import type { Recall } from "./recall.js";
import type { Pace, Step } from "./step.js";

/** Base64, as a screenshot is sent. */
const PICTURE = /["',][A-Za-z\d+/]{256}/;

function showsScreen(call: Call, { page, lines, printed }: Output): boolean {
  const onScreen = isOnScreen(call);
  if (!onScreen && (call.shell || call.target !== undefined || isWrite(call))) return false;
  if (page) return true;
  return lines.length >= PROGRESS.screenLines ? onScreen : PICTURE.test(printed);
}

function paceOf(
  { category, manner }: Call,
  output: Output,
  failed: boolean,
  newArgs: boolean,
): Pace | undefined {
  if (category === "wait") return "wait";
  // A scroll that shows the page is judged by that. A key may move a cursor that no page shows.
  if (manner === "key")
    return !failed && (category === "action" || isShort(output)) ? "key" : undefined;
  // A button such as "+" is pressed as a key is, if nothing that comes back tells of its effect.
  if (manner === "screen") return !failed && !newArgs && isBareReceipt(output) ? "key" : undefined;
  const mayPoll = !newArgs && category !== "plan" && (!manner || manner === "search");
  return mayPoll && saysNotYet(output) ? "wait" : undefined;
}

/** Nothing is known of it but its call. Its fingerprints are its own, so it equals no other. */
function unseenStep(
  call: Call,
  ref: StepRef,
  { isError, exitCode }: ToolResult,
  recall: Recall,
): Step {
  const newArgs = isFresh(recall.see(hash32(call.id)));
  const failed = Boolean(isError || exitCode);
  const worked = newArgs && !failed && call.category !== "plan";
  const print = `unseen ${ref.step}`;
  return {
    ...{ call, ref, newArgs, failed, raw: print, masked: print },
    gain: worked ? "change" : "neutral",
    write: worked && call.category === "action" ? { effect: "changed" } : undefined,
    short: true,
    screen: false,
    unseen: true,
  };
}

export function readStep(
  call: Call,
  ref: StepRef,
  args: unknown,
  result: ToolResult,
  recall: Recall,
  { redact, stamps }: { redact: boolean; stamps: Stamps },
): Step {
  if (result.output === undefined && !result.file) return unseenStep(call, ref, result, recall);
  const output = readOutput(result.output, stamps, call.manner);
  const reading = call.category === "exploration";
  const acting = call.category === "action";
  // A search that finds nothing exits with 1, and has not failed.
  const failed =
    !(reading && foundNothing(output) && !result.isError) && hasFailed(result, output, reading);
  const screen = showsScreen(call, output);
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
    short: isShort(output),
    pace: paceOf(call, output, failed, newArgs),
    write,
    failed,
    screen,
    error: causes && !screen ? printError(causes, output.ends) : undefined,
    advanced: undefined,
    refusedItem: failed && newArgs && !isWrite(call) && recall.hasThrived(call),
    retraced: undefined,
    sample: redact ? undefined : excerpt(causes?.join("\n") ?? output.ends, CAPS.sampleChars),
  };
  Object.assign(step, progressOf(step, args, output, recall));
  // To fail or to act as before the compaction is not to read what it dropped.
  if (step.gain === "reread" && (failed || acting)) step.gain = "idle";
  if (!failed && isProgress(step.gain)) recall.seeSuccess(call);
  return step;
}
