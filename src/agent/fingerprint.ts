import xxhash, { type XXHashAPI } from "xxhash-wasm";
import { LoopbrakeError } from "../core/errors.js";
import { BLOCK_CHARS, serialize, writeText } from "./serialize.js";

let wasm: XXHashAPI;
let loading: Promise<void> | undefined;

/** Starts the one instance that all guards share. Nothing else here works until it has. */
export function loadHash(): Promise<void> {
  loading ??= xxhash().then(
    (api) => {
      wasm = api;
    },
    (cause) => {
      loading = undefined;
      throw new LoopbrakeError("NO_WASM", "xxhash-wasm could not start in this runtime", { cause });
    },
  );
  return loading;
}

/** Continues the xxhash64 `seed` over `text`. */
export const hash64 = (text: string, seed = 0n): bigint => wasm.h64(text, seed);

/** Signed, because V8 keeps such a number unboxed. */
export const hash32 = (text: string): number => wasm.h32(text) | 0;

/** The xxhash64 of any value, whatever the order of its keys. */
export function fingerprint(value: unknown): string {
  let hash = 0n;
  let block = "";
  const write = (piece: string) => {
    block += piece;
    if (block.length < BLOCK_CHARS) return;
    hash = hash64(block, hash);
    block = "";
  };
  serialize(value, write, (text) => {
    // The length keeps a string's content from being taken for structure.
    write(`${text.length}"`);
    writeText(text, write);
  });
  return hash64(block, hash).toString(16);
}
