/** A run as the user may write it: the `steps` layout that `loopbrake scan` reads. */
import { fields } from "../../../src/json/read.js";
import type { Entry } from "../../../src/transcripts/format.js";
import { stepEntries } from "../../../src/transcripts/formats/steps.js";
import { InputError } from "../form.js";

/** Each is drawn. */
const MAX_ENTRIES = 1000;

function readStep(step: unknown, index: number): Entry[] {
  try {
    return stepEntries(fields(step));
  } catch (error) {
    throw new InputError(`Entry ${index + 1} ${(error as Error).message}.`);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InputError(`The steps are not JSON: ${(error as SyntaxError).message}.`);
  }
}

export function parseSteps(text: string): Entry[][] {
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
  return entries.map(readStep);
}

/** One entry a line. */
export const formatSteps = (entries: object[]): string =>
  `[\n${entries.map((entry) => JSON.stringify(entry)).join(",\n")}\n]`;
