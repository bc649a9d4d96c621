/** A program written against 0.1.0's adapters. `tsc` checks it, and it is never run. */
import type Anthropic from "@anthropic-ai/sdk";
import { generateText, type LanguageModelMiddleware, stepCountIs, type ToolSet } from "ai";
import type { AgentMiddleware } from "langchain";
import type { AgentGuard, Finding, Options } from "loopbrake";
import * as aiSdk from "loopbrake/ai-sdk";
import * as anthropic from "loopbrake/anthropic";
import { type GuardFor, guardMiddleware } from "loopbrake/langchain";
import * as openai from "loopbrake/openai";
import * as recovery from "loopbrake/recovery";
import * as streams from "loopbrake/streams";
import type OpenAI from "openai";

declare const agent: AgentGuard;
declare const guarding: Options | AgentGuard | undefined;
declare const bytes: AsyncIterable<Uint8Array>;
declare const tools: ToolSet;
declare const chat: ReturnType<OpenAI["chat"]["completions"]["stream"]>;
declare const response: ReturnType<OpenAI["responses"]["stream"]>;
declare const message: ReturnType<Anthropic["messages"]["stream"]>;

streams.guardStream(bytes, guarding) satisfies AsyncGenerator<Uint8Array, void>;
streams.createGuardTransform(guarding) satisfies TransformStream<string, string>;
streams.createGuardTransform<Uint8Array>() satisfies TransformStream<Uint8Array, Uint8Array>;
openai.guardOpenAI(chat, guarding) satisfies typeof chat;
openai.guardOpenAI(response) satisfies typeof response;
anthropic.guardAnthropic(message, guarding) satisfies typeof message;
aiSdk.guardMiddleware(guarding) satisfies LanguageModelMiddleware;

const steps = aiSdk.guardSteps(agent, { tools, stopWhen: stepCountIs(9), prepareStep: () => ({}) });
aiSdk.throwIfStopped(
  await generateText({ model: "m", prompt: "", ...steps }),
) satisfies Promise<void>;

const guardFor: GuardFor = async ({ configurable }) => agent.child(`${configurable?.thread_id}`);
[guardMiddleware(agent), guardMiddleware(guardFor)] satisfies AgentMiddleware[];

const pass = ({ messages, attempt }: recovery.Attempt<recovery.TextMessage>) =>
  `${attempt.toFixed()} ${messages[0]?.role} ${messages[0]?.content}`;
try {
  (await recovery.withRecovery([] as recovery.TextMessage[], pass)) satisfies string;
} catch (error) {
  if (error instanceof recovery.RepeatedStopError) {
    error.findings satisfies [Finding, Finding];
    error.cause satisfies recovery.StreamStoppedError;
  }
  for (const { StreamStoppedError } of [streams, openai, anthropic, aiSdk, recovery]) {
    if (!(error instanceof StreamStoppedError)) continue;
    error.finding satisfies Finding;
    [error, error.trimmed] satisfies { text: string; reasoning: string }[];
    new StreamStoppedError(error.finding, error, error.trimmed);
  }
}
