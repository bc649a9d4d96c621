import { MockLanguageModelV3 } from "ai/test";
import { tokens } from "./texts.js";
import { webStreamOf } from "./web-stream.js";

type Content =
  | { type: "text" | "reasoning"; text: string }
  | { type: "tool-call"; toolCallId: string; toolName: string; input: string };

const usage = { inputTokens: { total: 3 }, outputTokens: { total: 5 } };

export const says = (text: string): Content => ({ type: "text", text });

export function calls(toolName: string, input: unknown, toolCallId: string): Content {
  return { type: "tool-call", toolCallId, toolName, input: JSON.stringify(input) };
}

function ending(content: Content[]) {
  const reason = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
  return { finishReason: { unified: reason, raw: reason }, usage };
}

function* partsOf(content: Content[]) {
  for (const [index, part] of content.entries()) {
    const isCall = part.type === "tool-call";
    const [kind, id] = isCall ? ["tool-input", part.toolCallId] : [part.type, `${index}`];
    yield { type: `${kind}-start`, id, toolName: part.toolName };
    for (const delta of tokens(part.text ?? part.input)) yield { type: `${kind}-delta`, id, delta };
    yield { type: `${kind}-end`, id };
    if (isCall) yield part;
  }
  yield { type: "finish", ...ending(content) };
}

/** The SDK's own mock model, giving `reply(n)` to its nth request, streamed or not. */
export function scriptedModel(reply: (request: number, prompt) => Content[]) {
  const prompts = [];
  const next = ({ prompt }) => reply(prompts.push(prompt) - 1, prompt);
  const seen = { prompts, cancelled: 0 };
  const model = new MockLanguageModelV3({
    async doGenerate(request) {
      const content = next(request);
      return { content, ...ending(content), warnings: [] };
    },
    async doStream(request) {
      return { stream: webStreamOf(partsOf(next(request)), () => void seen.cancelled++) };
    },
  });
  return { model, seen };
}
