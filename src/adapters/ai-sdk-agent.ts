/** The agent guard in the AI SDK's tool loop. */
import type {
  ModelMessage,
  PrepareStepFunction,
  StepResult,
  StopCondition,
  Tool,
  ToolSet,
} from "ai";
import type { AgentGuard } from "../agent/guard.js";
import { CONTINUE, type Verdict } from "../core/verdict.js";
import { markFeedback } from "../protocols/feedback.js";
import { checkAgent, feedbackText, isSpoken } from "./agent-loop.js";

export interface StepSettings<Tools extends ToolSet> {
  tools: Tools;
  stopWhen?: StopCondition<NoInfer<Tools>> | StopCondition<NoInfer<Tools>>[];
  prepareStep?: PrepareStepFunction<NoInfer<Tools>>;
}

/** Thrown in a tool's place. The SDK makes its message the call's result. */
class CallBlockedError extends Error {
  override readonly name = "CallBlockedError";

  /** Version 7 of the SDK uses this instead, and the feedback's marker must come first. */
  override toString(): string {
    return this.message;
  }
}

/** Shared, so that two loops that take turns on one guard never give it the same round. */
let rounds = 0;

class StepWatcher {
  readonly #agent: AgentGuard;
  #round = 0;
  /** The ids of this step's calls that `beforeTool` has seen. */
  readonly #gated = new Set<string>();
  readonly #feedback: string[] = [];
  /** Each message of feedback, by the message that it follows. */
  readonly #notes = new WeakMap<ModelMessage, ModelMessage>();

  constructor(agent: AgentGuard) {
    this.#agent = agent;
  }

  /** Starts a step, and gives its messages with the feedback so far. */
  prepare(messages: ModelMessage[]): ModelMessage[] {
    const last = messages.at(-1);
    const feedback = this.#feedback.splice(0);
    if (last?.role === "user" && isSpoken(last.content)) this.#agent.userMessage();
    else if (last && feedback.length > 0) {
      this.#notes.set(last, { role: "user", content: feedbackText(feedback) });
    }
    this.#round = ++rounds;
    this.#gated.clear();
    // Version 6 of the SDK forgets what an earlier step added, and version 7 keeps it.
    return messages.flatMap((message, index) => {
      const note = this.#notes.get(message);
      return note && messages[index + 1] !== note ? [message, note] : [message];
    });
  }

  gate(name: string, tool: Tool): Tool {
    const { execute } = tool;
    if (!execute) return tool;
    const gated: typeof execute = (args, options) => {
      this.#gated.add(options.toolCallId);
      const verdict = this.#agent.beforeTool({ name, args, round: this.#round });
      if (verdict.action === "continue") return execute.call(tool, args, options);
      throw new CallBlockedError(markFeedback(verdict.feedback));
    };
    return { ...tool, execute: gated } as Tool;
  }

  /** Shows the guard a step's results, those of invalid calls and the provider's tools included. */
  review<Tools extends ToolSet>(step: StepResult<Tools> | undefined): void {
    for (const part of step?.content ?? []) {
      if (part.type !== "tool-result" && part.type !== "tool-error") continue;
      if (part.type === "tool-error" && part.error instanceof CallBlockedError) continue;
      const call = { name: part.toolName, args: part.input, round: this.#round };
      let verdict: Verdict = this.#gated.has(part.toolCallId)
        ? CONTINUE
        : this.#agent.beforeTool(call);
      if (verdict.action === "continue") {
        const failed = part.type === "tool-error";
        const result = failed
          ? { output: textOf(part.error), isError: true }
          : { output: part.output };
        verdict = this.#agent.afterTool(call, result);
      }
      if (verdict.action !== "continue") this.#feedback.push(verdict.feedback);
    }
  }
}

const textOf = (error: unknown): unknown => (error instanceof Error ? error.message : error);

/**
 * Gives `tools`, `stopWhen` and `prepareStep` back with the guard added, to spread into
 * `generateText`, `streamText` or an agent. A blocked call gets the feedback for its result, other
 * feedback follows the step's results, and the loop ends when `agent.halted` is set.
 */
export function guardSteps<Tools extends ToolSet>(
  agent: AgentGuard,
  { tools, stopWhen = [], prepareStep }: StepSettings<Tools>,
): NoInfer<Required<StepSettings<Tools>>> {
  const watcher = new StepWatcher(checkAgent(agent));
  const gated = Object.entries(tools).map(([name, tool]) => [name, watcher.gate(name, tool)]);
  const halted: StopCondition<Tools> = ({ steps }) => {
    watcher.review(steps.at(-1));
    return Boolean(agent.halted);
  };
  return {
    tools: Object.fromEntries(gated),
    stopWhen: [halted, stopWhen].flat(),
    async prepareStep(step) {
      const messages = watcher.prepare(step.messages);
      const own = await prepareStep?.({ ...step, messages });
      return { ...own, messages: own?.messages ?? messages };
    },
  };
}
