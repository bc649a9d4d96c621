/** The tool calls of an Agent Client Protocol agent, as OpenHands records them. */
import { outputOf } from "../../conversation/history.js";
import { fields, items, type Json, string } from "../../json/read.js";
import type { Entry } from "../format.js";

const RUNNING = new Set<unknown>(["pending", "in_progress"]);

function stepEntries(event: Json): Entry[] {
  const { title, tool_kind: kind, raw_input: input } = event;
  // The protocol has no name for a tool, and some agents tell its input only in the title.
  const name = string(kind === "other" ? title : (kind ?? title));
  const args = Object.keys(input ?? {}).length > 0 ? input : { title };
  const blocks = items(event.content).map((block) => fields(block).content ?? block);
  const isError = event.is_error === true || event.status === "failed";
  return [
    { kind: "call", name, args },
    { kind: "result", output: event.raw_output ?? outputOf(blocks), isError },
  ];
}

/** Each of a call's events holds all that is known of it so far, so the one that ends it is read. */
export function createAcpReader(): (event: Json) => Entry[] {
  let lastEnded: unknown;
  return (event) => {
    const isRepeat = event.tool_call_id === lastEnded;
    const isRunning = RUNNING.has(event.status);
    lastEnded = isRunning ? undefined : event.tool_call_id;
    return isRunning || isRepeat ? [] : stepEntries(event);
  };
}
