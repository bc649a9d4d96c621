import { badOption, checkKeys, isRecord, isTypedArray } from "../core/checks.js";
import type { Channel } from "../core/stream-presets.js";
import type { PackedVocabulary } from "../kernel/batch.js";

/** By id: a token's text, or its bytes where those are not whole characters. A gap has no bytes. */
export type Vocabulary = ArrayLike<string | Uint8Array | null | undefined>;

/** The ids that begin and end reasoning. */
export interface Markers {
  start?: number | number[];
  end?: number | number[];
}

const MAX_TOKENS = 4 * 1024 * 1024;
const MAX_BYTES = 256 * 1024 * 1024;

/** As the common model families spell them. */
const USUAL_MARKERS = new Map<string, Channel>(
  [
    ["<think>", "</think>"],
    ["<seed:think>", "</seed:think>"],
    ["[THINK]", "[/THINK]"],
    ["<|START_THINKING|>", "<|END_THINKING|>"],
  ].flatMap(([start, end]) => [
    [start as string, "reasoning"],
    [end as string, "text"],
  ]),
);
const mayBeMarker = (first: number | undefined) => first === 0x3c || first === 0x5b;

const encoder = /* @__PURE__ */ new TextEncoder();
const decoder = /* @__PURE__ */ new TextDecoder();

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

function checkMarkers(markers: Markers, size: number): Map<number, Channel> {
  if (!isRecord(markers as unknown)) throw badOption("markers", "{ start, end }", markers);
  checkKeys("markers", markers, ["start", "end"]);
  const channels = new Map<number, Channel>();
  for (const [name, channel] of [
    ["start", "reasoning"],
    ["end", "text"],
  ] as const) {
    for (const id of [markers[name] ?? []].flat()) {
      if (!Number.isInteger(id) || id < 0 || id >= size) {
        throw badOption(`markers.${name}`, `a token id below ${size}`, id);
      }
      channels.set(id, channel);
    }
  }
  return channels;
}

export interface ReadVocabulary extends PackedVocabulary {
  /** By id, the channel that each marker leads to. */
  markers: Map<number, Channel>;
}

/** Without `given` markers, the usual ones are found by their text. */
export function readVocabulary(vocabulary: Vocabulary, given?: Markers): ReadVocabulary {
  const bytes = new Uint8Array(measure(vocabulary));
  const lengths = new Int32Array(vocabulary.length);
  const markers = checkMarkers(given ?? {}, lengths.length);
  let end = 0;
  for (let id = 0; id < lengths.length; id++) {
    const token = vocabulary[id] ?? "";
    const start = end;
    if (typeof token === "string") end += encoder.encodeInto(token, bytes.subarray(end)).written;
    else {
      bytes.set(token, end);
      end += token.length;
    }
    if (!given && mayBeMarker(bytes[start])) {
      const channel = USUAL_MARKERS.get(decoder.decode(bytes.subarray(start, end)));
      if (channel) markers.set(id, channel);
    }
    lengths[id] = markers.has(id) ? ~(end - start) : end - start;
  }
  return { lengths, bytes: bytes.subarray(0, end), markers };
}
