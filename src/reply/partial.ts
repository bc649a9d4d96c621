/** What is left of a pass that was stopped. */
import type { Channel } from "../core/stream-presets.js";
import { isStreamFinding } from "../core/verdict.js";
import type { Delta } from "../protocols/protocol.js";
import { trimLoop } from "../stream/trim.js";
import type { LaneStop } from "./pass-guard.js";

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

/** The same with the loop cut away. */
export function trimmedReply(lanes: readonly Delta[], { finding, lane }: LaneStop): PartialReply {
  const trim = (delta: Delta): Delta =>
    delta.lane === lane && isStreamFinding(finding)
      ? { ...delta, text: trimLoop(delta.text, finding) }
      : delta;
  return partialReply(lanes.map(trim));
}
