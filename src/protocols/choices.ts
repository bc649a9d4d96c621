/** For the protocols whose replies hold alternatives, each with an `index`. */
import type { Channel } from "../core/stream-presets.js";
import { fields, items, type Json } from "../json/read.js";

export const indexOf = (choice: Readonly<Json>): number =>
  typeof choice.index === "number" ? choice.index : 0;

export const choiceAt = (choices: unknown, index = 0): Readonly<Json> =>
  fields(items(choices).find((choice) => indexOf(fields(choice)) === index));

/** Nearly all text is in these. A name that is built anew is hashed anew at each look-up. */
const FIRST_LANES = { text: "0.text", reasoning: "0.reasoning" };

export const laneOf = (choice: number, channel: Exclude<Channel, "tool-input">): string =>
  choice === 0 ? FIRST_LANES[channel] : `${choice}.${channel}`;

/** A lane's name begins with the index of its choice. */
export const choiceOf = (lane: string): number => Number.parseInt(lane, 10);
