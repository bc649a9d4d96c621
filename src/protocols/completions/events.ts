import { fields, items } from "../../json/read.js";
import { events as chat } from "../chat/events.js";
import type { EventFormat } from "../protocol.js";

export const events: EventFormat = {
  ...chat,
  recognizes: ({ choices }) => typeof fields(items(choices)[0]).text === "string",
};
