/** From the pieces that a tokenizer lists to the bytes that they stand for. */
import { LoopbrakeError } from "../../../core/errors.js";
import type { Channel } from "../../../core/stream-presets.js";
import { type Markers, readVocabulary } from "../../../tokens/vocabulary.js";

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
    Uint8Array.from(piece, (character) => {
      const code = character.charCodeAt(0);
      return INVISIBLE_BYTES[code - 0x100] ?? code;
    }),
  sentencepiece: (piece: string) =>
    /^<0x[0-9A-F]{2}>$/.test(piece)
      ? Uint8Array.of(Number(piece.slice(1, -1)))
      : encoder.encode(piece.replaceAll("\u2581", " ")),
};

/** One tokenizer's tokens. Each is spelt when it is first met, since a pass meets few of them. */
export class Spelling {
  readonly #listed: Pieces;
  readonly #bytes = new Map<number, Uint8Array>();
  readonly #markers = new Map<string | undefined, Map<number, Channel>>();

  constructor(listed: Pieces) {
    this.#listed = listed;
  }

  /** A model may have more outputs than its tokenizer has tokens. Those have no bytes. */
  bytesOf(id: number): Uint8Array {
    let bytes = this.#bytes.get(id);
    if (!bytes) {
      const { scheme, pieces, added } = this.#listed;
      const isLiteral = added.has(id) && scheme === "byte-level";
      const piece = pieces[id] ?? "";
      bytes = isLiteral ? encoder.encode(piece) : SCHEMES[scheme](piece);
      this.#bytes.set(id, bytes);
    }
    return bytes;
  }

  /** Whether it is a template's token, such as a role's. Some tokenizers add runs of spaces too. */
  isControl(id: number): boolean {
    return this.#listed.added.has(id) && /[^\s\u2581]/.test(this.#listed.pieces[id] ?? "");
  }

  /** By id, the channel that each marker leads to. */
  markers(given?: Markers): Map<number, Channel> {
    const key = JSON.stringify(given);
    const markers = this.#markers.get(key) ?? readVocabulary(this.#listed.pieces, given).markers;
    this.#markers.set(key, markers);
    return markers;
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
