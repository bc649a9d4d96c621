/** The stream guard on a LangChain model's reply, which middleware sees only through callbacks. */
import type { CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import type { ChatGeneration, LLMResult } from "@langchain/core/outputs";
import { RunnableBinding } from "@langchain/core/runnables";
import { AIMessage, type ModelRequest } from "langchain";
import type { AgentGuard } from "../../agent/guard.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import type { Channel } from "../../core/stream-presets.js";
import { langchain, writtenIn } from "../../history/formats/langchain.js";
import { fields, idOf, items } from "../../json/read.js";
import { retext } from "../../json/retext.js";
import { endingFor } from "../../protocols/finish-reason.js";
import { addDelta, type Delta } from "../../protocols/protocol.js";
import { isSigned } from "../../reply/hold-back.js";
import { trimmedReply, trimmedText } from "../../reply/partial.js";
import type { PassGuard } from "../../reply/pass-guard.js";
import { overriding } from "../shared/overriding.js";
import { deltasOf, guardOpener, openPass, trims } from "../shared/pass.js";
import { findingOfReason } from "../shared/server-stop.js";

type AgentModel = ModelRequest["model"];

/** By the field of a content block's delta. */
const CHANNELS: Record<string, Channel> = {
  text: "text",
  reasoning: "reasoning",
  args: "tool-input",
};

function chunkDeltas(chunk: unknown): Delta[] {
  const deltas = deltasOf(writtenIn(chunk));
  for (const { index, args } of items(fields(chunk).tool_call_chunks).map(fields)) {
    addDelta(deltas, `${index}`, "tool-input", args);
  }
  return deltas;
}

function eventDeltas(event: unknown): Delta[] {
  const { index, delta } = fields(event);
  const deltas: Delta[] = [];
  for (const [field, channel] of Object.entries(CHANNELS)) {
    addDelta(deltas, `${index}.${channel}`, channel, fields(delta)[field]);
  }
  return deltas;
}

/**
 * Adds `config` to the model's calls. The agent binds the tools last, which in many models drops
 * what was bound before, and other middleware looks at the model's class and fields.
 */
function configured(model: AgentModel, config: object): AgentModel {
  const { bound, bindTools } = fields(model);
  if (bound) return overriding(model, { bound: configured(bound as AgentModel, config) });
  if (typeof bindTools !== "function") return model;
  const configFactories = [() => config];
  return overriding(model, {
    bindTools: (...args: unknown[]) =>
      new RunnableBinding({ bound: bindTools.apply(model, args), config: {}, configFactories }),
  });
}

/** LangChain leaves a finish reason under the provider's own name for it. */
function isAtTokenLimit({ response_metadata }: AIMessage): boolean {
  const { finish_reason, stop_reason, finishReason, done_reason, status } =
    fields(response_metadata);
  const reason = finish_reason ?? stop_reason ?? finishReason ?? done_reason;
  return status === "incomplete" || endingFor(reason) === "token-limit";
}

/** Names the loop that a reply was in when it met the token limit, and with `trim` cuts it out. */
function cutOff(reply: AIMessage, pass: PassGuard, agent: AgentGuard): AIMessage {
  const loop = pass.cutOff();
  const lane = loop && pass.texts.find(({ lane }) => lane === loop.lane);
  if (!lane || !trims(agent) || (lane.channel !== "text" && isSigned(reply.content))) return reply;
  const trimmed = trimmedText([lane], loop);
  const edit = (text: string) => text.replace(lane.text, () => trimmed);
  reply.content = retext(reply.content, edit);
  reply.additional_kwargs = retext(reply.additional_kwargs, edit);
  return reply;
}

/**
 * Gets the model's reply as a stream. A stop cancels the request, and gives a message with the text
 * before the loop and no call. A reply that cannot be streamed is judged when it is whole.
 */
export async function guardReply(
  request: ModelRequest,
  agent: AgentGuard,
  handler: (request: ModelRequest) => AIMessage | PromiseLike<AIMessage>,
): Promise<AIMessage> {
  const system = { role: "system", content: request.systemMessage.content };
  const pass = openPass(
    guardOpener(agent, promptOfConversation(langchain, [system, ...request.messages])),
  );
  const controller = new AbortController();
  /** Of the streamed message, which the one that a stop gives must replace. */
  let id: string | undefined;

  function hear(deltas: Delta[], messageId: unknown, runId: string): void {
    id ??= idOf(messageId) ?? `run-${runId}`;
    if (!controller.signal.aborted && pass.push(deltas)) controller.abort();
  }
  const methods: CallbackHandlerMethods = {
    handleLLMNewToken(token, _index, runId, _parentRunId, _tags, given) {
      const chunk = fields(fields(given?.chunk).message ?? { content: token });
      hear(chunkDeltas(chunk), chunk.id, runId);
    },
    handleLLMEnd: restoreMetadata,
    handleChatModelStreamEvent: (event, runId) => hear(eventDeltas(event), fields(event).id, runId),
  };
  const callback = {
    name: "loopbrake",
    awaitHandlers: true,
    lc_prefer_streaming: true,
    ...methods,
  };
  const model = configured(request.model, { callbacks: [callback], signal: controller.signal });

  try {
    const reply = await handler({ ...request, model });
    if (id === undefined) pass.push(deltasOf(langchain.entries(reply)));
    if (!pass.stop) return isAtTokenLimit(reply) ? cutOff(reply, pass, agent) : reply;
  } catch (error) {
    if (!pass.stop) throw error;
  } finally {
    pass.close();
  }
  const { finding } = pass.stop;
  const content = trimmedReply(pass.texts, pass.stop).text.trimEnd() || finding.message;
  return new AIMessage({ id, content, response_metadata: { loopbrake: finding } });
}

/**
 * A streamed reply lacks the finish reason and the token counts that a whole one has in its
 * metadata. The finish reason is also all that LangChain keeps of a proxy's stop.
 */
function restoreMetadata({ generations, llmOutput }: LLMResult): void {
  const { message, generationInfo } = (generations[0]?.[0] ?? {}) as Partial<ChatGeneration>;
  if (!message) return;
  const metadata = { ...llmOutput, ...generationInfo, ...message.response_metadata };
  const loopbrake = findingOfReason(fields(metadata).finish_reason);
  message.response_metadata = loopbrake ? { ...metadata, loopbrake } : metadata;
}
