/**
 * `loopbrake/langchain`: the agent guard as middleware for `createAgent`.
 *
 * It only wraps. Each `beforeModel` or `afterModel` hook is a graph step that counts toward
 * `recursionLimit`, so adding them would fail healthy runs that used to fit.
 */
import {
  type AgentMiddleware,
  AIMessage,
  type BaseMessage,
  createMiddleware,
  HumanMessage,
  MiddlewareError,
  type Runtime,
  type ToolCallRequest,
  ToolInvocationError,
  ToolMessage,
} from "langchain";
import type { AgentGuard } from "../agent/guard.js";
import { markFeedback } from "../protocols/feedback.js";
import { outputOf } from "../protocols/history.js";
import { fields, items, string } from "../protocols/json.js";
import { checkAgent, feedbackText, isSpoken } from "./agent-loop.js";

/** Picks the conversation's guard, such as by `runtime.configurable.thread_id`. */
export type GuardFor = (runtime: Runtime<unknown>) => AgentGuard | PromiseLike<AgentGuard>;

function failure({ toolCall }: ToolCallRequest, content: string): ToolMessage {
  const { id = "", name } = toolCall;
  return new ToolMessage({ tool_call_id: id, name, content, status: "error" });
}

/**
 * LangChain tells the model when a tool throws, but only while no middleware wraps the call. This
 * does the same, and lets through what steers the graph: interrupts, aborts and middleware's errors.
 */
function resultOfError(request: ToolCallRequest, error: unknown): ToolMessage {
  let cause = error;
  while (MiddlewareError.isInstance(cause)) cause = cause.cause;
  if (ToolInvocationError.isInstance(cause)) return failure(request, cause.message);
  if (cause !== error || fields(error).is_bubble_up || request.runtime.signal?.aborted) throw error;
  return failure(request, `${error}\n Please fix your mistakes.`);
}

/** A tool that returns a `Command` puts its message among the command's updates. */
function messageOf(result: unknown): ToolMessage | undefined {
  return [result, ...items(fields(fields(result).update).messages)].find(ToolMessage.isInstance);
}

/** Puts the feedback kept on each round's results into a message that follows the last of them. */
function withFeedback(messages: BaseMessage[]): BaseMessage[] {
  const feedback: string[] = [];
  return messages.flatMap((message, index) => {
    if (!ToolMessage.isInstance(message)) return [message];
    const note = string(fields(fields(message.response_metadata).loopbrake).feedback);
    if (note) feedback.push(note);
    if (feedback.length === 0 || ToolMessage.isInstance(messages[index + 1])) return [message];
    return [message, new HumanMessage(feedbackText(feedback.splice(0)))];
  });
}

/**
 * A blocked call gets the feedback for its result, and other feedback follows the round's results.
 * A halt ends the run with an `AIMessage` that has the finding in `response_metadata.loopbrake`.
 */
export function guardMiddleware(guard: AgentGuard | GuardFor): AgentMiddleware {
  if (typeof guard !== "function") checkAgent(guard);
  const agentFor = async (runtime: Runtime<unknown>) =>
    typeof guard === "function" ? checkAgent(await guard(runtime)) : guard;

  return createMiddleware({
    name: "loopbrake",

    async wrapModelCall(request, handler) {
      const agent = await agentFor(request.runtime);
      const last = request.state.messages.at(-1);
      if (HumanMessage.isInstance(last) && isSpoken(last.content)) agent.userMessage();
      const { halted } = agent;
      if (!halted) return handler({ ...request, messages: withFeedback(request.messages) });
      return new AIMessage({ content: halted.message, response_metadata: { loopbrake: halted } });
    },

    async wrapToolCall(request, handler) {
      const agent = await agentFor(request.runtime);
      const { name, args } = request.toolCall;
      const call = { name, args, round: request.state.messages.findLast(AIMessage.isInstance)?.id };
      const before = agent.beforeTool(call);
      if (before.action !== "continue") return failure(request, markFeedback(before.feedback));

      const run = async () => handler(request);
      const result = await run().catch((error) => resultOfError(request, error));
      const message = messageOf(result);
      if (!message) return result;
      const failed = message.status === "error" ? { isError: true } : {};
      const after = agent.afterTool(call, { output: outputOf(message.content), ...failed });
      if (after.action !== "continue") {
        message.response_metadata = { ...message.response_metadata, loopbrake: after };
      }
      return result;
    },
  });
}
