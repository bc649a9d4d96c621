// Reads a call's result into a step: whether it failed, what it wrote, and what it added.

import type { StepRef } from "../../core/agent-evidence.js";
import type { ToolResult } from "../../core/agent-options.js";
import { CAPS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { foundNothing, isBareReceipt, saysNotYet } from "../read/answers.js";
import { type CallPrint, isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, withoutEchoes } from "../read/echo.js";
import { causesIn, hasFailed, isLasting, printError } from "../read/failure.js";
import { namesAnId } from "../read/mask.js";
import { isShort, readOutput } from "../read/output.js";
import type { Stamps } from "../read/stamps.js";
import { parseJson } from "../serialize.js";
import { excerpt } from "../util.js";
import { isFresh, isProgress } from "./gain.js";
import { progressOf } from "./progress.js";
import type { Recall } from "./recall.js";
import type { Pace, Step, StepReading } from "./step.js";

/** Base64, as a screenshot is sent. */
const PICTURE = /["',][A-Za-z\d+/]{256}/;

function paceOf({ step, output, recall, since }: StepReading): Pace | undefined {
  const { call, failed, newArgs, short } = step;
  const { category, manner } = call;
  if (category === "wait") return "wait";
  // A scroll that shows the page is judged by that. A key may move a cursor that no page shows.
  if (manner === "key") return !failed && (category === "action" || short) ? "key" : undefined;
  // A button such as "+" is pressed as a key is, if nothing that comes back tells of its effect.
  if (manner === "screen") return !failed && !newArgs && isBareReceipt(output) ? "key" : undefined;
  const acts = category === "action" && !call.shell;
  if (manner === "reply") return undefined;
  if (since.waited && !acts && !(failed && isLasting(output))) return "wait";
  if (newArgs) return undefined;
  // The result that ends a poll is a part of it.
  const waits = saysNotYet(output);
  const waitedBefore = recall.swap(hash32(`waited ${call.id}`), Number(waits));
  return waits || waitedBefore ? "wait" : undefined;
}

export function readStep(
  call: CallPrint,
  ref: StepRef,
  given: unknown,
  result: ToolResult,
  recall: Recall,
  { redact, stamps }: { redact: boolean; stamps: Stamps },
): Step {
  const args = parseJson(given);
  const output = readOutput(result.output, stamps, call, recall.counterMask(call));
  const reads = call.category === "exploration";
  const acts = call.category === "action";
  const screen = !call.shell && (output.page || PICTURE.test(output.printed));
  // A search that finds nothing exits with 1, and has not failed.
  const failed =
    !(reads && foundNothing(output) && !result.isError) &&
    hasFailed(result, output, reads || (screen && isOnScreen(call)));
  const gain = recall.see(hash32(call.id));
  const newArgs = isFresh(gain);
  const since = recall.seeRun(call.id);

  const file = result.file && !failed ? recall.seeFile(result.file) : undefined;
  // A tool of no known kind that names a file may only have read it.
  let write = acts || (!reads && result.file?.hashBefore) ? file : undefined;
  if (write && !redact) write.path = excerpt(String(result.file?.path), CAPS.sampleChars);
  if (acts && newArgs && !failed) write ??= { effect: "changed" };

  const short = isShort(output);
  // The id that an action's receipt holds may be that of a new thing, so it is left to be doubted.
  const receipt = acts && short && !failed && output.raw !== output.masked && result.output;
  const showsId = typeof receipt === "string" && namesAnId(stamps.remove(receipt));
  const { raw } = output;
  const masked = `${showsId ? raw : output.masked}:${result.exitCode ?? Number(failed)}`;
  const step: Step = { call, ref, raw, masked, gain, newArgs, short, screen, write, failed };
  if (result.output === undefined && !file) {
    // Nothing is known of it but its call. Its fingerprint is its own, so it equals no other.
    step.gain = newArgs && !failed && call.category !== "plan" ? "change" : "neutral";
    return { ...step, masked: `unseen ${ref.step}`, unseen: true };
  }
  const reading = { step, args, output, recall, since };
  const causes = failed ? causesIn(output.ends) : undefined;
  if (causes && !(screen && isOnScreen(call))) {
    // An error is the same one whichever item it names.
    const echoes = newArgs && short && !call.shell ? echoesOf(args) : [];
    const bare = causes.map((cause) => withoutEchoes(cause, echoes));
    const namesItem = !isOnScreen(call) && bare.some((cause, at) => cause !== causes[at]);
    step.error = printError(bare, output.ends);
    step.refusedItem = newArgs && !isWrite(call) && (namesItem || recall.hasThrived(call));
  }
  if (!redact) step.sample = causes?.join("\n") ?? output.ends;
  step.pace = paceOf(reading);
  if (call.category === "wait")
    step.waits = call.manner === "pause" || (!newArgs && saysNotYet(output));
  Object.assign(step, progressOf(reading));
  // To fail or to act as before the compaction is not to read what it dropped.
  if (step.gain === "reread" && (failed || acts)) step.gain = "idle";
  if (!failed && isProgress(step.gain)) recall.seeSuccess(call);
  return step;
}
