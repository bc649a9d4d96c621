import { fields, items } from "../../json/read.js";
import type { RequestFormat } from "../protocol.js";
import { STREAM_FIELD, STREAM_ON } from "../stream-field.js";

export const request: RequestFormat = {
  ...STREAM_FIELD,
  // Not /completions, which llama.cpp also serves: elsewhere that is OpenAI's protocol.
  route: /\/(completion|infill)\/?$/,
  asStream({ body }) {
    const prompts = items(body.prompt).filter((part) => typeof part !== "number");
    // Several prompts or choices are answered with a list, and a choice of fields may omit `stop`.
    const isPlain =
      prompts.length < 2 && !(Number(body.n_cmpl ?? body.n) > 1) && !body.response_fields;
    return isPlain ? { edits: [STREAM_ON] } : undefined;
  },
  shapingOf: (body) => ({ tokens: body.return_tokens === true }),
  plainPromptOf: ({ prompt, input_prefix }) =>
    input_prefix ?? fields(prompt).prompt_string ?? prompt,
};
