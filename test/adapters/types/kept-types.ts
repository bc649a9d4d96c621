/** `npm run lint:package` checks this against the built declarations. It is never run. */
import type Anthropic from "@anthropic-ai/sdk";
import type { GoogleGenAI } from "@google/genai";
import { Agent, Runner } from "@openai/agents";
import {
  generateText,
  type LanguageModel,
  type ModelMessage,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { createAgent } from "langchain";
import { createAgentGuard, type Verdict } from "loopbrake";
import { guardMiddleware, guardSteps, throwIfStopped } from "loopbrake/ai-sdk";
import { guardAnthropic } from "loopbrake/anthropic";
import { guardGoogleGenAI } from "loopbrake/google-genai";
import { checkMessages } from "loopbrake/history";
import { guardMiddleware as guardLangChain } from "loopbrake/langchain";
import { guardOpenAI } from "loopbrake/openai";
import { guardRunner } from "loopbrake/openai-agents";
import { withRecovery } from "loopbrake/recovery";
import { createGuardTransform, guardStream } from "loopbrake/streams";
import type OpenAI from "openai";
import { expectTypeOf } from "vitest";
import { z } from "zod";

declare const openai: OpenAI;
declare const anthropic: Anthropic;
declare const genai: GoogleGenAI;
declare const provided: Parameters<typeof wrapLanguageModel>[0]["model"];
declare const texts: ReadableStream<string>;
declare const bytes: ReadableStream<Uint8Array>;

const agent = await createAgentGuard();
const request = { model: "m", messages: [], max_tokens: 1 };

expectTypeOf(guardStream(texts)).toEqualTypeOf<AsyncGenerator<string, void>>();
expectTypeOf(guardStream(bytes, agent)).toEqualTypeOf<AsyncGenerator<Uint8Array, void>>();
expectTypeOf(texts.pipeThrough(createGuardTransform())).toEqualTypeOf(texts);

const chat = await openai.chat.completions.create({ ...request, stream: true });
const completion = await openai.completions.create({ model: "m", prompt: "", stream: true });
const response = await openai.responses.create({ stream: true });
const chatHelper = openai.chat.completions.stream(request);
const responseHelper = openai.responses.stream({});
const runner = openai.chat.completions.runTools({ ...request, tools: [], stream: true });
expectTypeOf(guardOpenAI(chat, { preset: "strict" })).toEqualTypeOf(chat);
expectTypeOf(guardOpenAI(completion)).toEqualTypeOf(completion);
expectTypeOf(guardOpenAI(response, agent)).toEqualTypeOf(response);
expectTypeOf(guardOpenAI(chatHelper)).toEqualTypeOf(chatHelper);
expectTypeOf(guardOpenAI(responseHelper)).toEqualTypeOf(responseHelper);
expectTypeOf(guardOpenAI(runner)).toEqualTypeOf(runner);

const message = await anthropic.messages.create({ ...request, stream: true });
const messageHelper = anthropic.messages.stream(request);
const betaHelper = anthropic.beta.messages.stream(request);
expectTypeOf(guardAnthropic(message)).toEqualTypeOf(message);
expectTypeOf(guardAnthropic(messageHelper)).toEqualTypeOf(messageHelper);
expectTypeOf(guardAnthropic(betaHelper)).toEqualTypeOf(betaHelper);

// @ts-expect-error The request is not streamed.
guardOpenAI(await openai.chat.completions.create(request));
// @ts-expect-error The stream is another SDK's.
guardOpenAI(message);
// @ts-expect-error There is no such preset.
guardAnthropic(message, { preset: "lax" });

const model: LanguageModel = wrapLanguageModel({ model: provided, middleware: guardMiddleware() });
const tools = {
  size: tool({ inputSchema: z.object({ path: z.string() }), execute: ({ path }) => path.length }),
};
const result = await generateText({
  model,
  prompt: "",
  ...guardSteps(agent, {
    tools,
    stopWhen: [stepCountIs(9), ({ steps }) => steps[0]?.staticToolCalls[0]?.input.path === "a"],
    prepareStep: () => ({ activeTools: ["size"] }),
  }),
});
expectTypeOf(result.staticToolResults.map(({ output }) => output)).toEqualTypeOf<number[]>();
await throwIfStopped(result);

const ownGuard = await generateText({
  model,
  prompt: "",
  ...guardSteps({ tools, prepareStep: () => ({ activeTools: ["size"] }) }, { preset: "strict" }),
});
expectTypeOf(ownGuard.staticToolResults.map(({ output }) => output)).toEqualTypeOf<number[]>();

expectTypeOf(guardGoogleGenAI(genai)).toEqualTypeOf(genai);
const counter = new Agent({ name: "Counter", outputType: z.object({ count: z.number() }) });
const counted = await guardRunner(new Runner()).run(counter, "");
expectTypeOf(counted.finalOutput?.count).toEqualTypeOf<number | undefined>();
expectTypeOf(await checkMessages([] as ModelMessage[])).toEqualTypeOf<Verdict>();

createAgent({ model: "m", middleware: [guardLangChain(), guardLangChain(agent)] });
guardLangChain(({ configurable }) => agent.child(String(configurable?.thread_id)));

// Each SDK accepts the messages of a retry.
const answer = withRecovery([] as OpenAI.ChatCompletionMessageParam[], ({ messages }) =>
  guardOpenAI(openai.chat.completions.stream({ model: "m", messages })).finalContent(),
);
expectTypeOf(answer).toEqualTypeOf<Promise<string | null>>();
withRecovery([] as OpenAI.Responses.ResponseInput, ({ messages: input }) =>
  openai.responses.create({ input }),
);
withRecovery([] as Anthropic.MessageParam[], ({ messages }) =>
  anthropic.messages.create({ ...request, messages }),
);
withRecovery([] as ModelMessage[], ({ messages }) =>
  throwIfStopped(streamText({ model, messages })),
);
