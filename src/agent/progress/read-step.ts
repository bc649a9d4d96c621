// Reads a call's result into a step: whether it failed, what it wrote, and what it added.

import type { StepRef } from "../../core/agent-evidence.js";
import type { ToolResult } from "../../core/agent-options.js";
import { CAPS, PROGRESS } from "../../core/agent-presets.js";
import { hash32 } from "../fingerprint.js";
import { foundNothing, isBareReceipt, saysNotYet } from "../read/answers.js";
import { type CallPrint, isOnScreen, isWrite } from "../read/call.js";
import { echoesOf, withoutEchoes } from "../read/echo.js";
import { causesIn, hasFailed, isLasting, printError } from "../read/failure.js";
import { isShort, type Output, readOutput } from "../read/output.js";
import type { Stamps } from "../read/stamps.js";
import { parseJson } from "../serialize.js";
import { excerpt } from "../util.js";
import { isFresh, isProgress } from "./gain.js";
import { progressOf } from "./progress.js";
import type { Recall } from "./recall.js";
import type { Pace, Step, StepReading } from "./step.js";

/** Base64, as a screenshot is sent. */
const PICTURE = /["',][A-Za-z\d+/]{256}/;

function showsScreen(call: CallPrint, { page, lines, printed }: Output): boolean {
  const onScreen = isOnScreen(call);
  if (!onScreen && (call.shell || call.target !== undefined || isWrite(call))) return false;
  if (page) return true;
  return lines.length >= PROGRESS.screenLines ? onScreen : PICTURE.test(printed);
}

function paceOf({ step, output, recall }: StepReading): Pace | undefined {
  const { call, failed, newArgs, short } = step;
  const { category, manner } = call;
  if (category === "wait") return "wait";
  // A scroll that shows the page is judged by that. A key may move a cursor that no page shows.
  if (manner === "key") return !failed && (category === "action" || short) ? "key" : undefined;
  // A button such as "+" is pressed as a key is, if nothing that comes back tells of its effect.
  if (manner === "screen") return !failed && !newArgs && isBareReceipt(output) ? "key" : undefined;
  const acts = category === "action" && !call.shell;
  if (category === "plan" || (manner && manner !== "search")) return undefined;
  if (recall.waited && !acts && !(failed && isLasting(output))) return "wait";
  if (newArgs) return undefined;
  // The result that ends a poll is a part of it.
  const waits = saysNotYet(output);
  return recall.wasWaiting(call, waits) || waits ? "wait" : undefined;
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
  // A search that finds nothing exits with 1, and has not failed.
  const failed =
    !(reads && foundNothing(output) && !result.isError) && hasFailed(result, output, reads);
  const asked = recall.see(hash32(call.id));
  const newArgs = isFresh(asked);
  const since = recall.seeRun(call.id);

  const file = result.file && !failed ? recall.seeFile(result.file) : undefined;
  // A tool of no known kind that names a file may only have read it.
  let write = acts || (!reads && result.file?.hashBefore) ? file : undefined;
  if (write && !redact) write.path = excerpt(String(result.file?.path), CAPS.sampleChars);
  if (acts && newArgs && !failed) write ??= { effect: "changed" };

  const madeAnother = output.hidesId && acts && !failed;
  const masked = `${madeAnother ? output.raw : output.masked}:${result.exitCode ?? Number(failed)}`;
  const short = isShort(output);
  const screen = showsScreen(call, output);
  const step: Step = {
    call,
    ref,
    raw: output.raw,
    masked,
    gain: asked,
    newArgs,
    short,
    screen,
    write,
    failed,
  };
  if (result.output === undefined && !file) {
    // Nothing is known of it but its call. Its fingerprint is its own, so it equals no other.
    const gain = newArgs && !failed && call.category !== "plan" ? "change" : "neutral";
    return { ...step, masked: `unseen ${ref.step}`, gain, unseen: true };
  }
  const reading = { step, args, output, recall };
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
  Object.assign(step, progressOf(reading, since));
  // To fail or to act as before the compaction is not to read what it dropped.
  if (step.gain === "reread" && (failed || acts)) step.gain = "idle";
  if (!failed && isProgress(step.gain)) recall.seeSuccess(call);
  return step;
}
