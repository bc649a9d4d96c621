/**
 * Llama models that loop by construction, with no training and no download.
 *
 * The one transformer block is all zeros, so a token's embedding reaches the output layer
 * unchanged. Embeddings are one-hot, which turns the output matrix into a table from each word to
 * the next. They prove plumbing and cancellation, and say nothing about detection quality.
 */
import { encodeGguf, type Metadata, type Tensor } from "./gguf.js";

/** Greedy decoding gives the opening once and then the cycle for ever. */
export const OPENING = " First I will read the question.";
export const CYCLE = " Hmm, that cannot be right, so let me start over.";
/** What the reasoning model says once its reasoning is closed, which it never does by itself. */
export const ANSWER = " Eleven jars remain.";

export const CONTEXT_TOKENS = 32_768;
const WIDTH = 64;
const TOKEN_TYPES = { normal: 1, unknown: 2, control: 3, userDefined: 4, byte: 6 };
const END = "</s>";

/** Opens the reasoning of each new turn, as the templates of reasoning models do. */
const REASONING_TEMPLATE = `
{%- for message in messages -%}
  {{- '<|im_start|>' + message.role + '\\n' -}}
  {%- if message.reasoning_content -%}{{- '<think>' + message.reasoning_content + '</think>' -}}{%- endif -%}
  {{- (message.content or '') + '<|im_end|>\\n' -}}
{%- endfor -%}
{%- if add_generation_prompt -%}{{- '<|im_start|>assistant\\n<think>' -}}{%- endif -%}`;

// SentencePiece writes a leading space as U+2581.
const tokensOf = (text: string) => text.replaceAll(" ", "\u2581").split(/(?=\u2581)/);

/** Each token paired with the next. A token is a state of the table, so none may lead two ways. */
const chain = (tokens: string[]) => tokens.slice(1).map((next, at) => [tokens[at], next]);

const LOOP = [...tokensOf(OPENING + CYCLE), tokensOf(CYCLE)[0]];

/** Stands for every token that the table does not name. */
const ANY = "";

export const loopingModel = (): Buffer => tableModel(chain([ANY, ...LOOP]));

/** Loops in its answer. Its second choice after each cycle is to finish, which takes a penalty. */
export function wearyModel(): Buffer {
  const answer = tokensOf(ANSWER);
  const wayOut = [tokensOf(CYCLE).at(-1), answer[0], 4];
  return tableModel([...chain([ANY, ...LOOP]), wayOut, ...chain([...answer, END])]);
}

/** Loops for as long as its reasoning is open. Straight after `</think>` it answers, and ends. */
export function reasoningModel(): Buffer {
  const answer = tokensOf(ANSWER);
  const closings = ["</think>", "</think>\n\n"].map((closing) => [closing, answer[0]]);
  return tableModel([...chain([ANY, ...LOOP]), ...closings, ...chain([...answer, END])], {
    "tokenizer.chat_template": ["string", REASONING_TEMPLATE],
  });
}

const hex = (byte: number) => byte.toString(16).toUpperCase().padStart(2, "0");

const row = (valueAt: (dimension: number) => number) =>
  Array.from({ length: WIDTH }, (_, dimension) => valueAt(dimension));

/** A row is a token, the next, and how strongly the one leads to the other. */
function tableModel(table: [string, string, number?][], metadata: Metadata = {}): Buffer {
  const states = table.map(([token]) => token);
  const vocabulary = [
    { text: "<unk>", type: TOKEN_TYPES.unknown },
    { text: "<s>", type: TOKEN_TYPES.control },
    { text: END, type: TOKEN_TYPES.control },
    ...Array.from({ length: 256 }, (_, byte) => ({
      text: `<0x${hex(byte)}>`,
      type: TOKEN_TYPES.byte,
    })),
    ...[...new Set(states)]
      .filter((text) => text !== ANY)
      .map((text) => ({
        text,
        type: text.startsWith("<") ? TOKEN_TYPES.userDefined : TOKEN_TYPES.normal,
      })),
  ];
  // Each state has a dimension. A token lights its own, and scores highly after those that lead to it.
  const embedding = ({ text }) =>
    row((state) => Number(states[state] === (states.includes(text) ? text : ANY)));
  const outputWeights = ({ text }) =>
    row((state) => (table[state]?.[1] === text ? (table[state][2] ?? 5) : 0));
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
      ...metadata,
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
