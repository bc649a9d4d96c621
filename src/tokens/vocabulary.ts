import { badOption, isTypedArray } from "../core/checks.js";
import type { PackedVocabulary } from "../kernel/batch.js";

/** By id: a token's text, or its bytes where those are not whole characters. A gap has no bytes. */
export type Vocabulary = ArrayLike<string | Uint8Array | null | undefined>;

const MAX_TOKENS = 4 * 1024 * 1024;
const MAX_BYTES = 256 * 1024 * 1024;

const encoder = /* @__PURE__ */ new TextEncoder();

/** The bytes that would hold every token, whatever its characters. */
function measure(vocabulary: Vocabulary): number {
  const size =
    typeof vocabulary === "object" && !ArrayBuffer.isView(vocabulary) && vocabulary?.length;
  if (!size || !Number.isInteger(size) || size < 0 || size > MAX_TOKENS) {
    throw badOption("vocabulary", `an array of 1 to ${MAX_TOKENS} tokens, by id`, vocabulary);
  }
  let bytes = 0;
  for (let id = 0; id < size; id++) {
    const token = vocabulary[id] ?? "";
    if (typeof token === "string") bytes += 3 * token.length;
    else if (isTypedArray(token, "Uint8Array")) bytes += token.length;
    else throw badOption(`vocabulary[${id}]`, "a string or a Uint8Array", token);
  }
  if (bytes > MAX_BYTES) throw badOption("vocabulary", `at most ${MAX_BYTES} bytes`, bytes);
  return bytes;
}

export function packVocabulary(vocabulary: Vocabulary): PackedVocabulary {
  const bytes = new Uint8Array(measure(vocabulary));
  const lengths = new Uint32Array(vocabulary.length);
  let end = 0;
  for (let id = 0; id < lengths.length; id++) {
    const token = vocabulary[id] ?? "";
    const start = end;
    if (typeof token === "string") end += encoder.encodeInto(token, bytes.subarray(end)).written;
    else {
      bytes.set(token, end);
      end += token.length;
    }
    lengths[id] = end - start;
  }
  return { lengths, bytes: bytes.subarray(0, end) };
}
