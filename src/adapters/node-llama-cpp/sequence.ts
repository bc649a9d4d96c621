import type { AgentGuard } from "../../agent/guard.js";
import { badOption } from "../../core/checks.js";
import { type EngineOptions, readEngineOptions } from "../shared/engine/reply.js";
import { type Pieces, spellingOf, unknownScheme } from "../shared/engine/spelling.js";
import { TokenReply, tokenSettings } from "../shared/engine/token-reply.js";

interface GgufTokenizer {
  model: string;
  tokens: readonly string[];
  token_type?: readonly number[];
}

/** What a caller may pass to `next()`, to be evaluated in place of the token just given. */
type Replacement = number | number[] | undefined;

interface Sequence {
  model: { fileInfo: { metadata: { tokenizer: { ggml: GgufTokenizer } } } };
  contextTokens: number[];
  evaluate(tokens: number[], options?: object): AsyncGenerator<number, void, unknown>;
}

/** By GGUF's name for the tokenizer. */
const SCHEMES: Record<string, Pieces["scheme"]> = {
  gpt2: "byte-level",
  llama: "sentencepiece",
  t5: "sentencepiece",
  gemma4: "sentencepiece",
};
const TOKEN_TYPES = { control: 3, userDefined: 4 };

function listPieces({ model, tokens, token_type = [] }: GgufTokenizer): Pieces {
  const scheme = SCHEMES[model];
  if (!scheme) throw unknownScheme(model);
  const added = new Set<number>();
  token_type.forEach((type, id) => {
    if (type === TOKEN_TYPES.control || type === TOKEN_TYPES.userDefined) added.add(id);
  });
  return { scheme, pieces: tokens, added };
}

/** Gives a sequence's `evaluate`, guarded. On a stop it ends and throws `StreamStoppedError`. */
export function guardSequence<S extends Sequence>(
  sequence: S,
  guarding?: EngineOptions | AgentGuard,
): Pick<S, "evaluate"> {
  if (typeof sequence?.evaluate !== "function") {
    throw badOption("the sequence", "what `context.getSequence()` gives", sequence);
  }
  const { model } = sequence;
  const spelling = spellingOf(model, () => listPieces(model.fileInfo.metadata.tokenizer.ggml));
  const settings = tokenSettings(readEngineOptions(guarding), spelling);

  async function* evaluate(
    tokens: number[],
    options?: object,
  ): AsyncGenerator<number, void, Replacement> {
    const reply = new TokenReply(settings, [...sequence.contextTokens, ...tokens]);
    const source = sequence.evaluate(tokens, options);
    try {
      for (let next = await source.next(); !next.done; ) {
        const forced = reply.push(next.value);
        if (reply.stop) throw reply.stop;
        let replacement = yield next.value;
        if (forced !== undefined) {
          replacement = [replacement ?? next.value, (yield forced) ?? forced].flat();
        }
        if (replacement !== undefined) reply.follow([replacement].flat());
        next = await source.next(replacement);
      }
    } finally {
      reply.close();
      await source.return();
    }
  }
  return { evaluate };
}
