/** Compiled, never run: the adapters' structural types fit the engines' own. */
import type {
  PreTrainedModel,
  PreTrainedTokenizer,
  TextGenerationPipeline,
} from "@huggingface/transformers";
import type { LlamaChatSession, LlamaContextSequence, Token } from "node-llama-cpp";
import { guardSequence, guardSession } from "../../../src/adapters/node-llama-cpp/index.js";
import { guardGeneration } from "../../../src/adapters/transformers/index.js";

declare const generator: TextGenerationPipeline;
declare const model: PreTrainedModel;
declare const tokenizer: PreTrainedTokenizer;
declare const session: LlamaChatSession;
declare const sequence: LlamaContextSequence;

await generator("Hello", { max_new_tokens: 9, ...guardGeneration(generator, { rescue: true }) });
await model.generate({ ...tokenizer("Hello"), ...guardGeneration({ model, tokenizer }) });
(await guardSession(session).prompt("Hello", { temperature: 1 })) satisfies string;
guardSequence(sequence).evaluate([], { topK: 1 }) satisfies AsyncIterable<Token>;

// @ts-expect-error: a model alone has no vocabulary
guardGeneration(model);
// @ts-expect-error: the engine's options keep their types
guardSession(session).prompt("Hello", { temperature: "hot" });
