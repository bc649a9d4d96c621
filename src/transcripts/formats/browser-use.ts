/** What browser-use's `save_history` writes: an item for each pass, with its actions and results. */
import { textEntries } from "../../conversation/history.js";
import { fields, items, type Json, string } from "../../json/read.js";
import { addRun, type Entry, type Format, INVALID_TOOL, identity } from "../format.js";

const REMARKS = ["evaluation_previous_goal", "memory", "next_goal"];

const joinLines = (texts: unknown[]): string =>
  [...new Set(texts.map(string))].filter(Boolean).join("\n");

/** One section of the prompt that an item was written for. Later versions keep it. */
function promptSection(item: Json, tag: string): string {
  const [, rest = ""] = string(item.state_message).split(`<${tag}>`, 2);
  return rest.split(`</${tag}>`, 1).join().trim();
}

/** The page as it stood before the item's actions. */
function pageOf(item: Json): string {
  const { url, title } = fields(item.state);
  return joinLines([url, title, promptSection(item, "browser_state")]);
}

/** An action has one field that is not null, which is named for its tool. */
function callOf(action: unknown): { name: string; args: unknown } {
  const [name = INVALID_TOOL, args = {}] =
    Object.entries(fields(action)).find(([, value]) => value !== null) ?? [];
  return { name, args };
}

function* passEntries(item: Json, next: Json, round: number): Iterable<Entry> {
  const output = fields(item.model_output);
  const remarks = fields(output.current_state ?? output);
  yield { kind: "pass" };
  yield* textEntries("reasoning", remarks.thinking);
  yield* textEntries("text", joinLines(REMARKS.map((name) => remarks[name])));
  // Actions after an error or a change of page never ran, and have no result. A result with no
  // action is the complaint about a pass that could not be parsed.
  const results = items(item.result).map(fields);
  for (const [index, result] of results.entries()) {
    const { extracted_content, long_term_memory, error } = result;
    // A click reports only that it clicked. What it did shows in the page that follows.
    const page = index === results.length - 1 ? pageOf(next) : "";
    yield { kind: "call", ...callOf(items(output.action)[index]), round };
    yield {
      kind: "result",
      output: joinLines([error, extracted_content ?? long_term_memory, page]),
      isError: error ? true : undefined,
    };
  }
}

function* entriesOf(history: Json[]): Iterable<Entry> {
  let task = "";
  for (const [index, item] of history.entries()) {
    const text = promptSection(item, "user_request") || task;
    if (text !== task) yield { kind: "user", text };
    task = text;
    yield* passEntries(item, fields(history[index + 1]), index);
  }
}

const historyOf = (record: Json): Json[] => items(record.history).map(fields);

export const browserUse: Format = {
  matches: (record) =>
    historyOf(record).some((item) => "model_output" in item && Array.isArray(item.result)),
  createReader: (output) => ({
    add(record) {
      const info = { kind: "agent", format: "browser-use", ...identity(record) } as const;
      addRun(output, info, entriesOf(historyOf(record)));
    },
  }),
};
