// A transformers.js model that is a table from each token to the next, with a byte-level tokenizer.
// The last word of a prompt chooses what follows. It proves plumbing, not detection quality.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import proto from "onnx-proto";

const { ModelProto, TensorProto } = proto.onnx;
const { FLOAT, INT64 } = TensorProto.DataType;

const END = "<|end|>";
const ADDED = [END, "<think>", "</think>", "<|user|>", "LOOP", "SHORT", "LONG", "STUCK", "MARKS"];

/** "é" is split between two tokens. */
const CYCLE_PIECES = ["ĠThe", "ĠcafÃ", "©", "Ġis", "Ġshut", "Ġagain", "Ġtoday.Ċ"];
export const CYCLE = " The café is shut again today.\n";
export const ANSWER = " Eleven jars remain.";

let seed = 1;
const letter = () => {
  seed = (seed * 48_271) % 2_147_483_647;
  return String.fromCharCode(97 + (seed % 26));
};
const word = (_, at) => ` ${Array.from({ length: 7 }, letter).join("")}${at % 9 === 8 ? "." : ""}`;
/** A healthy reply that goes on well after a loop beside it has been stopped. */
export const LONG = Array.from({ length: 1200 }, word).join("");

const piecesOf = (text) => text.replaceAll(" ", "Ġ").split(/(?=Ġ)/);
const CHAINS = [
  ["LOOP", ...CYCLE_PIECES, CYCLE_PIECES[0]],
  ["<think>", CYCLE_PIECES[0]],
  ["</think>", ...piecesOf(ANSWER), END],
  ["SHORT", piecesOf(ANSWER)[0]],
  ["LONG", ...piecesOf(LONG), END],
  ["STUCK", CYCLE_PIECES[0]],
  ["MARKS", "MARKS"],
  // As real models do, it goes on past its end for as long as the engine asks.
  [END, CYCLE_PIECES[0]],
];
const CHARACTERS = Array.from({ length: 94 }, (_, at) => String.fromCharCode(33 + at));
const PIECES = [...new Set([...ADDED, ...CHAINS.flat(), ...CHARACTERS, "Ġ", "Ċ"])];
export const idOf = (piece) => PIECES.indexOf(piece);

function graph() {
  const size = PIECES.length;
  const table = new Float32Array(size * size);
  for (const chain of CHAINS) {
    for (let at = 1; at < chain.length; at++)
      table[idOf(chain[at - 1]) * size + idOf(chain[at])] = 20;
  }
  const value = (name, elemType, ...more) => {
    const dim = [{ dimParam: "rows" }, { dimParam: `${name}_length` }, ...more];
    return { name, type: { tensorType: { elemType, shape: { dim } } } };
  };
  const constant = (name, number) => ({ name, dataType: INT64, dims: [1], int64Data: [number] });
  return {
    name: "table",
    input: [value("input_ids", INT64), value("attention_mask", INT64)],
    output: [value("logits", FLOAT, { dimValue: size })],
    initializer: [
      { name: "table", dataType: FLOAT, dims: [size, size], rawData: new Uint8Array(table.buffer) },
      constant("from", -1),
      constant("to", 2 ** 31),
      constant("axis", 1),
    ],
    node: [
      { opType: "Slice", input: ["input_ids", "from", "to", "axis"], output: ["last"] },
      { opType: "Gather", input: ["table", "last"], output: ["logits"] },
    ],
  };
}

/** Writes the files that `pipeline("text-generation", folder)` loads. */
export function writeOnnxModel(folder) {
  const byteLevel = { type: "ByteLevel", add_prefix_space: false };
  const files = {
    config: { model_type: "gpt2", n_head: 1, n_layer: 0, n_embd: 1, eos_token_id: idOf(END) },
    generation_config: { eos_token_id: idOf(END) },
    tokenizer_config: { eos_token: END, pad_token: END },
    tokenizer: {
      added_tokens: ADDED.map((content, id) => ({
        id,
        content,
        special: content.startsWith("<|"),
      })),
      normalizer: null,
      pre_tokenizer: byteLevel,
      post_processor: null,
      decoder: byteLevel,
      model: { type: "BPE", vocab: Object.fromEntries(PIECES.map((p, id) => [p, id])), merges: [] },
    },
  };
  mkdirSync(join(folder, "onnx"), { recursive: true });
  for (const [name, json] of Object.entries(files)) {
    writeFileSync(join(folder, `${name}.json`), JSON.stringify(json));
  }
  const model = { irVersion: 8, opsetImport: [{ version: 13 }], graph: graph() };
  writeFileSync(join(folder, "onnx/model.onnx"), ModelProto.encode(model).finish());
}
