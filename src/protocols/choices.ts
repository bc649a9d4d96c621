/** For the protocols whose replies hold alternatives, each with an `index`. */
import { fields, items, type Json } from "../json/read.js";

export const indexOf = (choice: Readonly<Json>): number =>
  typeof choice.index === "number" ? choice.index : 0;

export const choiceAt = (choices: unknown, index = 0): Readonly<Json> =>
  fields(items(choices).find((choice) => indexOf(fields(choice)) === index));

/** A lane's name begins with the index of its choice. */
export const choiceOf = (lane: string): number => Number.parseInt(lane, 10);
