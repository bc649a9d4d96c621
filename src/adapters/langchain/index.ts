/**
 * `loopbrake/langchain`: both guards as middleware for `createAgent`.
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
  type ToolCallRequest,
  ToolInvocationError,
  ToolMessage,
} from "langchain";
import type { AgentGuard } from "../../agent/guard.js";
import { markFeedback } from "../../conversation/feedback.js";
import type { Options } from "../../core/options.js";
import type { Finding } from "../../core/verdict.js";
import { resultIn } from "../../history/formats/langchain.js";
import { fields, items } from "../../json/read.js";
import { checkReplayable, feedbackText } from "../shared/agent-loop.js";
import { guardReply } from "./model.js";
import { type GuardFor, Runs } from "./runs.js";

export type { GuardFor };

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
  const findings: Finding[] = [];
  return messages.flatMap((message, index) => {
    if (!ToolMessage.isInstance(message)) return [message];
    const { loopbrake } = fields(message.response_metadata);
    if (loopbrake) findings.push(loopbrake as Finding);
    if (findings.length === 0 || ToolMessage.isInstance(messages[index + 1])) return [message];
    return [message, new HumanMessage(feedbackText(findings.splice(0)))];
  });
}

/**
 * A blocked call gets the feedback for its result, and other feedback follows the round's results.
 * A stop or a halt ends the run with an `AIMessage` that has the finding in
 * `response_metadata.loopbrake`. Unless it is given one, each run gets an agent guard of its own.
 */
export function guardMiddleware(guarding: Options | AgentGuard | GuardFor = {}): AgentMiddleware {
  if (typeof guarding !== "function") checkReplayable(guarding);
  const runs = new Runs(guarding);

  return createMiddleware({
    name: "loopbrake",

    async wrapModelCall(request, handler) {
      const { agent, findings } = await runs.beforeModel(request.runtime, request.state.messages);
      const { halted } = agent;
      if (halted) {
        return new AIMessage({ content: halted.message, response_metadata: { loopbrake: halted } });
      }
      const messages = withFeedback(request.messages);
      // A round's feedback is on its results already. This is what a reply with no call has drawn.
      if (findings.length > 0 && HumanMessage.isInstance(request.messages.at(-1))) {
        messages.push(new HumanMessage(feedbackText(findings)));
      }
      const reply = await guardReply({ ...request, messages }, agent, handler);
      runs.afterModel(request.state.messages, reply, agent);
      return reply;
    },

    async wrapToolCall(request, handler) {
      const { runtime, state, toolCall } = request;
      const reply = state.messages.findLast(AIMessage.isInstance) ?? new AIMessage("");
      const agent = await runs.beforeTool(runtime, state.messages, reply);
      const call = { name: toolCall.name, args: toolCall.args, round: reply.id };
      const before = agent.beforeTool(call);
      if (before.action !== "continue") return failure(request, markFeedback(before.feedback));

      const run = async () => handler(request);
      const result = await run().catch((error) => resultOfError(request, error));
      const message = messageOf(result);
      if (!message) return result;
      const after = agent.afterTool(call, resultIn(message));
      if (after.action !== "continue") {
        message.response_metadata = { ...message.response_metadata, loopbrake: after };
      }
      return result;
    },
  });
}
