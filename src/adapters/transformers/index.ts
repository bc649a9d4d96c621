/** `loopbrake/transformers`: a stopping criterion for transformers.js. */
import { badOption } from "../../core/checks.js";
import { LoopbrakeError } from "../../core/errors.js";
import { type EngineOptions, readEngineOptions } from "../shared/engine/reply.js";
import { type Pieces, spellingOf, unknownScheme } from "../shared/engine/spelling.js";
import { TokenReply, tokenSettings } from "../shared/engine/token-reply.js";
import type { StreamStoppedError } from "../shared/stopped.js";

export { StreamStoppedError } from "../shared/stopped.js";
export type { EngineOptions };

interface Tokenizer {
  get_vocab(): Map<string, number>;
  eos_token_id?: number;
  _tokenizerJSON: { decoder: { type: string } | null; added_tokens: { id: number }[] };
}

interface Model {
  config: { model_type?: string | null };
  can_generate?: boolean;
  generation_config?: object | null;
}

interface Logits {
  dims: number[];
  data: Float32Array;
}

/** Spread it into the options of a pipeline's call, or of `model.generate`. */
export interface GenerationGuard {
  // The engine's types ask for its own classes, though it only calls each item of a list.
  // biome-ignore lint/suspicious/noExplicitAny: see above
  readonly stopping_criteria: any;
  // biome-ignore lint/suspicious/noExplicitAny: see above
  readonly logits_processor: any;
  /** By row of the latest generation: its stop, if it was cut short. */
  readonly stops: (StreamStoppedError | undefined)[];
}

interface Row {
  reply: TokenReply;
  hasEnded: boolean;
  /** The token that must come next. */
  forced?: number | undefined;
}

/** The pipelines that hand a call's options to `model.generate`, and make text. */
const TEXT_TASKS =
  /^(?:text-generation|text2text-generation|summarization|translation|image-to-text|document-question-answering|automatic-speech-recognition)/;

/** Refuses what would take the guard and never call it, or call it on tokens that are not text. */
function checkGuardable({ config, can_generate }: Model, task?: string): void {
  const type = config.model_type ?? "";
  const reason =
    (task !== undefined && !TEXT_TASKS.test(task) && `a ${task} pipeline generates no text`) ||
    (can_generate === false && `this ${type} model does not generate tokens`) ||
    (/musicgen|chatterbox/.test(type) && `${type} generates sound, not text`) ||
    (/whisper/.test(type) && "transformers.js ignores stopping criteria for Whisper");
  if (reason) throw new LoopbrakeError("BAD_OPTION", `the generator cannot be guarded: ${reason}`);
}

function listPieces(tokenizer: Tokenizer): Pieces {
  const { decoder, added_tokens } = tokenizer._tokenizerJSON;
  // A decoder may be a sequence of others.
  const steps = JSON.stringify(decoder);
  const isByteLevel = steps.includes('"ByteLevel"');
  if (!isByteLevel && !/"Metaspace"|"ByteFallback"|\u2581/.test(steps)) {
    throw unknownScheme(decoder?.type ?? "one with no decoder");
  }
  const pieces: string[] = [];
  for (const [piece, id] of tokenizer.get_vocab()) pieces[id] = piece;
  const added = new Set(added_tokens.map(({ id }) => id));
  return { scheme: isByteLevel ? "byte-level" : "sentencepiece", pieces, added };
}

function endTokens({ generation_config, config }: Model): number[] {
  const idsIn = (config?: object | null) =>
    (config as { eos_token_id?: number | number[] } | undefined)?.eos_token_id;
  return [idsIn(generation_config) ?? idsIn(config) ?? []].flat();
}

function force({ dims, data }: Logits, row: number, id: number): void {
  const width = dims.at(-1) as number;
  data.fill(-Infinity, row * width, (row + 1) * width)[row * width + id] = 0;
}

/**
 * Guards each row of a pipeline's generations. The engine decodes every row until all are done in
 * the same step, so one that has stopped or ended stays done, and is filled with the end token.
 */
export function guardGeneration(
  generator: { model: Model; tokenizer: Tokenizer; task?: string },
  options?: EngineOptions,
): GenerationGuard {
  const { model, tokenizer, task } = generator ?? {};
  if (model?.config) checkGuardable(model, task);
  if (!model?.config || typeof tokenizer?.get_vocab !== "function") {
    throw badOption("the generator", "an awaited pipeline, or { model, tokenizer }", generator);
  }
  const spelling = spellingOf(tokenizer, () => listPieces(tokenizer));
  const settings = tokenSettings(readEngineOptions(options), spelling);
  const ends = endTokens(model);
  const filler = ends[0] ?? tokenizer.eos_token_id;
  if (filler === undefined) throw badOption("the model's eos_token_id", "a token id", filler);

  // The engine passes the same growing array at every step, which tells generations apart.
  const generations = new WeakMap<bigint[][], Row[]>();
  let latest: Row[] = [];

  function start(batch: bigint[][]): Row[] {
    latest = batch.map((ids) => ({
      reply: new TokenReply(settings, ids.slice(0, -1).map(Number)),
      hasEnded: false,
    }));
    generations.set(batch, latest);
    return latest;
  }

  function advance(row: Row, id: number): boolean {
    if (row.hasEnded) return true;
    if (!ends.includes(id)) {
      row.forced = row.reply.push(id);
      if (!row.reply.stop) return false;
    }
    row.reply.close();
    row.forced = filler;
    row.hasEnded = true;
    return true;
  }

  const criterion = (batch: bigint[][]): boolean[] =>
    (generations.get(batch) ?? start(batch)).map((row, at) =>
      advance(row, Number(batch[at]?.at(-1))),
    );

  function processor(batch: bigint[][], logits: Logits): Logits {
    generations.get(batch)?.forEach(({ forced }, at) => {
      if (forced !== undefined) force(logits, at, forced);
    });
    return logits;
  }

  const guard = { stopping_criteria: [criterion], logits_processor: [processor] };
  // Not enumerable, so that spreading gives the engine only what it knows.
  const stops = { get: () => latest.map(({ reply }) => reply.stop) };
  return Object.defineProperty(guard, "stops", stops) as GenerationGuard;
}
