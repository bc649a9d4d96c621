/** One generation a record, as evaluation harnesses and data sets keep them. */
import type { Json } from "../../json/read.js";
import { endingOf } from "../ending.js";
import { addRun, type Format, identity } from "../format.js";
import { promptEntries } from "./messages.js";

const TEXT_FIELDS = ["text", "completion", "generation", "generated_text"];

/** A tool's log has these too, so they count only beside a prompt or a model. */
const ANSWER_FIELDS = ["response", "output"];
const PROMPT_FIELDS = ["prompt", "instruction", "question"];

function guessText(record: Json): unknown {
  if ("role" in record) return undefined;
  const prompted = [...PROMPT_FIELDS, "model"].some((field) => field in record);
  const candidates = prompted ? [...TEXT_FIELDS, ...ANSWER_FIELDS] : TEXT_FIELDS;
  return candidates.map((field) => record[field]).find((value) => typeof value === "string");
}

function follow(record: Json, path: string): unknown {
  if (Object.hasOwn(record, path)) return record[path];
  const keys = path.split(/[.[\]]+/).filter(Boolean);
  return keys.reduce<unknown>((value, key) => (value as Json | undefined)?.[key], record);
}

/** `field` is a path such as `choices.0.text`, to a string or a list of them. */
export function generations(field?: string): Format {
  const textsOf = (record: Json): string[] =>
    [field === undefined ? guessText(record) : follow(record, field)]
      .flat()
      .filter((text) => typeof text === "string");
  return {
    loose: true,
    matches: (record) => textsOf(record).length > 0,
    createReader: (output) => ({
      add(record) {
        // A prompt that is itself being scanned would excuse its own repetition.
        const request = PROMPT_FIELDS.filter((name) => name !== field).map((name) => record[name]);
        const prompt = promptEntries(request.find(Boolean));
        const info = { format: "generations", ...identity(record), ending: endingOf(record) };
        for (const chunk of textsOf(record)) {
          addRun(output, { kind: "generation", ...info }, [...prompt, { kind: "raw", chunk }]);
        }
      },
    }),
  };
}
