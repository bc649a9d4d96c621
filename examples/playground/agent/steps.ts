/** A run as the user may write it: the `steps` layout that `loopbrake scan` reads. */
import { InputError } from "../form.js";

export interface Call {
  tool: string;
  args?: unknown;
  result?: unknown;
  isError?: boolean;
  exitCode?: number;
  round?: string | number;
}

export type Entry = Call | { reply: string } | { user: string } | { milestone: string };

/** Each is drawn, and going back replays them all. */
const MAX_ENTRIES = 1000;

const isEntry = (value: unknown): value is Entry => {
  const kinds = ["tool", "reply", "user", "milestone"].filter((key) => key in Object(value));
  return kinds.length === 1 && typeof Object(value)[String(kinds[0])] === "string";
};

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`The steps are not JSON: ${(error as SyntaxError).message}.`);
  }
}

export function parseEntries(text: string): Entry[] {
  if (text.trim() === "") throw new InputError("Pick an example, or paste the steps of a run.");
  const parsed = parseJson(text);
  const entries: unknown = Array.isArray(parsed) ? parsed : Object(parsed).steps;
  if (!Array.isArray(entries) || entries.length === 0) {
    throw new InputError('Write a list such as [{ "tool": "ls", "args": {}, "result": "a.txt" }].');
  }
  if (entries.length > MAX_ENTRIES) {
    throw new InputError(
      `This page takes up to ${MAX_ENTRIES} entries; “loopbrake scan” takes any number.`,
    );
  }
  const odd = entries.findIndex((entry) => !isEntry(entry));
  if (odd < 0) return entries;
  throw new InputError(
    `Entry ${odd + 1} needs one of “tool”, “reply”, “user” or “milestone”, as text.`,
  );
}

/** One entry a line. */
export const formatEntries = (entries: Entry[]): string =>
  `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]`;
