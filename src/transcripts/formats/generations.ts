/** One generation a record, as evaluation harnesses and data sets keep them. */
import { items, type Json } from "../../json/read.js";
import { endingOf } from "../ending.js";
import { addRun, type Entry, type Format, identity } from "../format.js";
import { promptEntries, promptText } from "./messages.js";

const TEXT_FIELDS = ["text", "completion", "generation", "generated_text"];

/** A tool's log has these too, so they count only beside a prompt or a model. */
const ANSWER_FIELDS = ["response", "output"];
const PROMPT_FIELDS = ["prompt", "instruction", "question"];

type Path = (string | number)[];

export interface TextPlace {
  path: Path;
  text: string;
}

function guessPath(record: Json): Path | undefined {
  if ("role" in record) return undefined;
  const prompted = [...PROMPT_FIELDS, "model"].some((field) => field in record);
  const candidates = prompted ? [...TEXT_FIELDS, ...ANSWER_FIELDS] : TEXT_FIELDS;
  const found = candidates.find((field) => typeof record[field] === "string");
  return found === undefined ? undefined : [found];
}

/** The string at a path, or each string in the list there. */
export function textsAt(record: Json, keys: Path): TextPlace[] {
  const path: Path = [];
  let value: unknown = record;
  for (const key of keys) {
    path.push(Array.isArray(value) ? Number(key) : key);
    value = typeof value === "object" ? (value as Json | null)?.[key] : undefined;
  }
  if (typeof value === "string") return [{ path, text: value }];
  return items(value).flatMap((text, index) =>
    typeof text === "string" ? { path: [...path, index], text } : [],
  );
}

function textsIn(record: Json, field: string | undefined): TextPlace[] {
  if (field === undefined) {
    const path = guessPath(record);
    return path ? textsAt(record, path) : [];
  }
  const isKey = Object.hasOwn(record, field);
  return textsAt(record, isKey ? [field] : field.split(/[.[\]]+/).filter(Boolean));
}

/** `field` is a path such as `choices.0.text`, to a string or a list of them. */
export function generationsIn(record: Json, field?: string) {
  // A prompt that is itself being scanned would excuse its own repetition.
  const request = PROMPT_FIELDS.filter((name) => name !== field).map((name) => record[name]);
  return { texts: textsIn(record, field), prompt: promptText(request.find(Boolean)) };
}

export const generations = (field?: string): Format => ({
  loose: true,
  matches: (record) => textsIn(record, field).length > 0,
  createReader: (output) => ({
    add(record) {
      const { texts, prompt } = generationsIn(record, field);
      const info = { format: "generations", ...identity(record), ending: endingOf(record) };
      for (const { text } of texts) {
        const entries: Entry[] = [...promptEntries(prompt), { kind: "raw", chunk: text }];
        addRun(output, { kind: "generation", ...info }, entries);
      }
    },
  }),
});
