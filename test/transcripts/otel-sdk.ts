/** Traces that the real OpenTelemetry SDK writes for the real AI SDK's tool loop. */
import { OpenTelemetry } from "@ai-sdk/otel";
import { context } from "@opentelemetry/api";
import { AsyncLocalStorageContextManager } from "@opentelemetry/context-async-hooks";
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import {
  BasicTracerProvider,
  InMemorySpanExporter,
  SimpleSpanProcessor,
} from "@opentelemetry/sdk-trace-base";
import * as ai6 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai7 from "ai-7";
import { z } from "zod";

context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());

/** Version 6 writes attributes of its own, and version 7 follows the GenAI conventions. */
export const SDKS = {
  "the AI SDK's own attributes": {
    ai: ai6,
    telemetry: (tracer, flags) => ({
      experimental_telemetry: { isEnabled: true, tracer, ...flags },
    }),
  },
  "the GenAI conventions": {
    ai: ai7,
    telemetry: (tracer, flags) => ({
      telemetry: { isEnabled: true, integrations: [new OpenTelemetry({ tracer })], ...flags },
    }),
  },
};

/** Each pass is `{ reasoning, text, calls }`, and each call a pair of a tool and a command. */
function scriptedModel(passes) {
  let made = 0;
  const next = () => {
    const { reasoning, text, calls = [] } = passes[made++];
    const content = [
      ...Object.entries({ reasoning, text }).flatMap(([type, text]) =>
        text ? { type, text } : [],
      ),
      ...calls.map(([toolName, command], index) => ({
        type: "tool-call",
        toolCallId: `call-${made}-${index}`,
        toolName,
        input: JSON.stringify({ command }),
      })),
    ];
    const finishReason = { unified: calls.length > 0 ? "tool-calls" : "stop" };
    return { content, finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  };
  const streamed = ({ type, text, ...call }) =>
    text === undefined
      ? { type, ...call }
      : ["start", "delta", "end"].map((at) => ({ type: `${type}-${at}`, id: type, delta: text }));
  return new MockLanguageModelV3({
    doGenerate: async () => next(),
    async doStream() {
      const { content, ...ending } = next();
      const chunks = [...content.flatMap(streamed), { type: "finish", ...ending }];
      return { stream: ai6.simulateReadableStream({ chunks }) };
    },
  });
}

/** Gives `work` a function that runs one tool loop, and returns the spans of them all. */
export async function recordSpans({ ai, telemetry }, work) {
  const exporter = new InMemorySpanExporter();
  const provider = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  async function loop({ prompt = "Build it", passes, bash, stream, ...flags }) {
    const settings = {
      model: scriptedModel(passes),
      prompt,
      stopWhen: ai.stepCountIs(passes.length),
      tools: { bash: ai.tool({ inputSchema: z.object({ command: z.string() }), execute: bash }) },
      ...telemetry(provider.getTracer("test"), flags),
    };
    return stream ? ai.streamText(settings).text : (await ai.generateText(settings)).text;
  }
  await work(loop);
  // A stream's outer span ends just after its text is whole.
  await new Promise((resolve) => setImmediate(resolve));
  await provider.forceFlush();
  return exporter.getFinishedSpans();
}

/** The body of one OTLP/HTTP export in JSON. */
export const otlp = (spans) => Buffer.from(JsonTraceSerializer.serializeRequest(spans)).toString();
