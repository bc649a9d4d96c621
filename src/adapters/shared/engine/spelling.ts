/** From the pieces that a tokenizer lists to the bytes that they stand for. */
import { LoopbrakeError } from "../../../core/errors.js";
import { Batch, type Markers } from "../../../kernel/batch.js";
import { packVocabulary } from "../../../tokens/vocabulary.js";

/** What an engine knows of its tokenizer. */
export interface Pieces {
  scheme: "byte-level" | "sentencepiece";
  /** By id. */
  pieces: readonly string[];
  /** The ids of special and added tokens, which are listed as they are written. */
  added: ReadonlySet<number>;
}

const encoder = /* @__PURE__ */ new TextEncoder();

/** Byte-level BPE lists a visible Latin-1 byte as itself, and the others in order from U+0100. */
const INVISIBLE_BYTES = /* @__PURE__ */ Array.from({ length: 0xae }, (_, byte) => byte).filter(
  (byte) => byte <= 0x20 || (byte >= 0x7f && byte <= 0xa0) || byte === 0xad,
);

const SCHEMES = {
  "byte-level": (piece: string) =>
    /^[!-~\u0120]*$/.test(piece)
      ? piece.replaceAll("\u0120", " ")
      : new Uint8Array(piece.length).map((_, at) => {
          const code = piece.charCodeAt(at);
          return INVISIBLE_BYTES[code - 0x100] ?? code;
        }),
  sentencepiece: (piece: string) =>
    /^<0x[0-9A-F]{2}>$/.test(piece)
      ? Uint8Array.of(Number(piece.slice(1, -1)))
      : piece.replaceAll("\u2581", " "),
};

/** One tokenizer's tokens, and the kernel's copies of them. */
export class Spelling {
  readonly #listed: Pieces;
  readonly #batches = new Map<string | undefined, Batch>();

  constructor(listed: Pieces) {
    this.#listed = listed;
  }

  /** A model may have more outputs than its tokenizer has tokens. One id, with no bytes, is for all. */
  known(id: number): number {
    return Math.min(id, this.#listed.pieces.length);
  }

  bytesOf(id: number): Uint8Array {
    const token = this.#spell(id);
    return typeof token === "string" ? encoder.encode(token) : token;
  }

  /** Whether it is a template's token, such as a role's. Some tokenizers add runs of spaces too. */
  isControl(id: number): boolean {
    return this.#listed.added.has(id) && /[^\s\u2581]/.test(this.#listed.pieces[id] ?? "");
  }

  /** Every guard with these markers shares it, whatever its other options. */
  batch(markers: Markers | undefined, wasm: WebAssembly.Module | undefined): Batch {
    const key = JSON.stringify(markers);
    let batch = this.#batches.get(key);
    if (!batch) {
      const length = this.#listed.pieces.length + 1;
      const vocabulary = Array.from({ length }, (_, id) => this.#spell(id));
      batch = new Batch(packVocabulary(vocabulary), { markers, wasm });
      this.#batches.set(key, batch);
    }
    return batch;
  }

  #spell(id: number): string | Uint8Array {
    const { scheme, pieces, added } = this.#listed;
    const piece = pieces[id] ?? "";
    return added.has(id) && scheme === "byte-level" ? piece : SCHEMES[scheme](piece);
  }
}

const spellings = /* @__PURE__ */ new WeakMap<object, Spelling>();

/** Reads a model's or a tokenizer's list once, and keeps it for as long as its owner lives. */
export function spellingOf(owner: object, list: () => Pieces): Spelling {
  const spelling = spellings.get(owner) ?? new Spelling(list());
  spellings.set(owner, spelling);
  return spelling;
}

export const unknownScheme = (name: string): LoopbrakeError =>
  new LoopbrakeError(
    "BAD_OPTION",
    `the tokenizer must be byte-level BPE or SentencePiece, not ${name}; give its vocabulary to loopbrake/tokens`,
  );
