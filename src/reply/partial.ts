/** What is left of a pass that was stopped. */

import { THINK_CLOSE } from "../conversation/think.js";
import type { Channel } from "../core/stream-presets.js";
import type { Delta } from "../protocols/protocol.js";
import { cutPoint, fenceCloser } from "../stream/trim.js";
import type { LaneStop } from "./pass-guard.js";
import { isInlineLane } from "./think-tags.js";

/** What a model wrote, tool calls aside. `<think>` text counts as reasoning. */
export interface PartialReply {
  text: string;
  reasoning: string;
}

export function partialReply(lanes: readonly Delta[]): PartialReply {
  const joined = (channel: Channel) =>
    lanes.map((lane) => (lane.channel === channel ? lane.text : "")).join("");
  return { text: joined("text"), reasoning: joined("reasoning") };
}

/** Two letters or digits in a row. */
const WITHIN_WORD = /^[\p{L}\p{N}]{2}$/u;

/** What is to follow `text` where it is cut at `end`. */
function closerAt(text: string, end: number): string {
  // A word that never ends has to be cut somewhere, and 1000 must not pass for the whole number.
  const dots = WITHIN_WORD.test(text.slice(Math.max(end - 1, 0), end + 1)) ? "…" : "";
  return dots + fenceCloser(text.slice(0, end) + dots);
}

/** The same with the loop cut away, and a code block that the cut leaves open closed. */
export function trimmedReply(lanes: readonly Delta[], { finding, lane }: LaneStop): PartialReply {
  const trim = (delta: Delta): Delta => {
    if (delta.lane !== lane) return delta;
    const end = cutPoint(delta.text, finding);
    return { ...delta, text: delta.text.slice(0, end) + closerAt(delta.text, end) };
  };
  return partialReply(lanes.map(trim));
}

/**
 * One lane's text as its reader is to have it. `stretches` are its answer and its inline reasoning,
 * in order, and only the one that looped is cut. The first `shown` characters stay as they are.
 */
export function trimmedText(stretches: readonly Delta[], stop: LaneStop, shown = 0): string {
  let looped = "";
  let loopedShown = 0;
  let at = 0;
  for (const { lane, text } of stretches) {
    if (lane === stop.lane) {
      if (shown > at) loopedShown = looped.length + Math.min(shown - at, text.length);
      looped += text;
    }
    at += text.length;
  }
  const end = cutPoint(looped, stop.finding, loopedShown);

  let start = 0;
  const trim = ({ lane, text }: Delta): string => {
    if (lane !== stop.lane) return text;
    const room = end - start;
    start += text.length;
    if (room < 0) return "";
    if (room >= text.length && start < looped.length) return text;
    const kept = text.slice(0, room) + closerAt(looped, end);
    const isReasoning = isInlineLane(lane) || text.endsWith(THINK_CLOSE);
    if (!isReasoning || kept.endsWith(THINK_CLOSE)) return kept;
    return kept + (kept.endsWith("\n") ? "" : "\n") + THINK_CLOSE;
  };
  return stretches.map(trim).join("");
}
