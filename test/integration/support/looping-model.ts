/**
 * A llama model that loops by construction, with no training and no download.
 *
 * Its one transformer block is all zeros, so a token's embedding reaches the output layer
 * unchanged. Embeddings are one-hot, which turns the output matrix into a table from each word to
 * the next. It proves plumbing and cancellation, and says nothing about detection quality.
 */
import { encodeGguf, type Tensor } from "./gguf.js";

/** Whatever the prompt, greedy decoding gives the opening once and then the cycle for ever. */
export const OPENING = " First I will read the question.";
export const CYCLE = " Hmm, that cannot be right, so let me start over.";

export const CONTEXT_TOKENS = 32_768;
const WIDTH = 64;
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, byte: 6 };

// A word is a state of the table, so none may occur twice.
const wordsOf = (text: string) => text.trim().split(" ");
const words = wordsOf(OPENING + CYCLE);
const nextWord = (word: number) => (word + 1 < words.length ? word + 1 : wordsOf(OPENING).length);

/** Each word lights the dimension of its own index; every token of a prompt lights this one. */
const PROMPT_DIMENSION = words.length;

const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, "0");

const vocabulary: { text: string; type: number; word?: number }[] = [
  { text: "<unk>", type: TOKEN_TYPES.unknown },
  { text: "<s>", type: TOKEN_TYPES.control },
  { text: "</s>", type: TOKEN_TYPES.control },
  ...Array.from({ length: 256 }, (_, byte) => ({
    text: `<0x${hex(byte)}>`,
    type: TOKEN_TYPES.byte,
  })),
  // SentencePiece writes a leading space as U+2581.
  ...words.map((text, word) => ({ text: `\u2581${text}`, type: TOKEN_TYPES.normal, word })),
];

const row = (valueAt: (dimension: number) => number) =>
  Array.from({ length: WIDTH }, (_, dimension) => valueAt(dimension));

function embedding({ word = PROMPT_DIMENSION }) {
  return row((dimension) => (dimension === word ? 1 : 0));
}

/** Scores a token highly after the tokens that it should follow. */
function outputWeights({ word = -1 }) {
  const successor = (dimension: number) => (dimension < words.length ? nextWord(dimension) : 0);
  return row((dimension) => (successor(dimension) === word ? 5 : 0));
}

export function loopingModel(): Buffer {
  const identityNorm: Tensor = [row(() => 1)];
  const zeros: Tensor = Array(WIDTH).fill(row(() => 0));
  return encodeGguf(
    {
      "general.architecture": ["string", "llama"],
      "llama.block_count": ["uint32", 1],
      "llama.context_length": ["uint32", CONTEXT_TOKENS],
      "llama.embedding_length": ["uint32", WIDTH],
      "llama.feed_forward_length": ["uint32", WIDTH],
      "llama.attention.head_count": ["uint32", 1],
      "llama.attention.layer_norm_rms_epsilon": ["float32", 1e-5],
      "tokenizer.ggml.model": ["string", "llama"],
      "tokenizer.ggml.tokens": ["string", vocabulary.map((token) => token.text)],
      "tokenizer.ggml.token_type": ["int32", vocabulary.map((token) => token.type)],
      "tokenizer.ggml.scores": ["float32", vocabulary.map(() => 0)],
    },
    {
      "token_embd.weight": vocabulary.map(embedding),
      "blk.0.attn_norm.weight": identityNorm,
      "blk.0.attn_q.weight": zeros,
      "blk.0.attn_k.weight": zeros,
      "blk.0.attn_v.weight": zeros,
      "blk.0.attn_output.weight": zeros,
      "blk.0.ffn_norm.weight": identityNorm,
      "blk.0.ffn_gate.weight": zeros,
      "blk.0.ffn_up.weight": zeros,
      "blk.0.ffn_down.weight": zeros,
      "output_norm.weight": identityNorm,
      "output.weight": vocabulary.map(outputWeights),
    },
  );
}
