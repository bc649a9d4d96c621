/** Follows one run of the AI SDK's tool loop, a step at a time. */
import type { ModelMessage, StepResult, ToolSet } from "ai";
import type { AgentGuard } from "../../agent/guard.js";
import type { Finding, Verdict } from "../../core/verdict.js";
import { feedbackText, type GuardedRun, nextRound } from "../shared/agent-loop.js";

/** Thrown in a tool's place. The SDK makes its message the call's result. */
export class CallBlockedError extends Error {
  override readonly name = "CallBlockedError";

  /** Version 7 of the SDK uses this instead, and the feedback's marker must come first. */
  override toString(): string {
    return this.message;
  }
}

export class StepWatcher {
  readonly agent: AgentGuard;
  readonly #findings: Finding[];
  #round = "";
  /** The ids of this step's calls that `beforeTool` has seen. */
  readonly #gated = new Set<string>();
  /** Each message of feedback, by the message that it follows. */
  readonly #feedback = new WeakMap<ModelMessage, ModelMessage>();

  constructor({ agent, findings }: GuardedRun) {
    this.agent = agent;
    this.#findings = findings;
  }

  /** Starts a step, and gives its messages with the feedback so far. */
  prepare(messages: ModelMessage[]): ModelMessage[] {
    const last = messages.at(-1);
    const findings = this.#findings.splice(0);
    if (last && findings.length > 0) {
      this.#feedback.set(last, { role: "user", content: feedbackText(findings) });
    }
    this.#round = nextRound(this.agent);
    this.#gated.clear();
    // Version 6 of the SDK forgets what an earlier step added, and version 7 keeps it.
    return messages.flatMap((message, index) => {
      const added = this.#feedback.get(message);
      return added && messages[index + 1]?.content !== added.content ? [message, added] : [message];
    });
  }

  gate(name: string, args: unknown, id: string): Verdict {
    this.#gated.add(id);
    return this.agent.beforeTool({ name, args, round: this.#round });
  }

  /** Shows the guard a step's results, those of invalid calls and the provider's tools included. */
  review<Tools extends ToolSet>(step: StepResult<Tools> | undefined): void {
    const results = (step?.content ?? []).filter(
      (part) => part.type === "tool-result" || part.type === "tool-error",
    );
    const refused = new Set<string>();
    // A round is judged once every call that it allowed has a result, so all calls come first.
    for (const { toolName, input, toolCallId } of results) {
      if (this.#gated.has(toolCallId)) continue;
      const verdict = this.gate(toolName, input, toolCallId);
      if (verdict.action !== "continue") refused.add(toolCallId);
      this.#keep(verdict);
    }
    for (const part of results) {
      if (refused.has(part.toolCallId)) continue;
      if (part.type === "tool-error" && part.error instanceof CallBlockedError) continue;
      const call = { name: part.toolName, args: part.input, round: this.#round };
      const failed = part.type === "tool-error";
      const result = failed
        ? { output: textOf(part.error), isError: true }
        : { output: part.output };
      this.#keep(this.agent.afterTool(call, result));
    }
  }

  #keep(verdict: Verdict): void {
    if (verdict.action !== "continue") this.#findings.push(verdict);
  }
}

const textOf = (error: unknown): unknown => (error instanceof Error ? error.message : error);

/** Advice on the round that a guard saw last, in a request that ended before the model was told. */
export function undelivered(agent: AgentGuard, messages: ModelMessage[]): Finding[] {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  const { findings, counters } = agent.report();
  const before = counters.steps - last.content.length;
  return findings
    .filter(({ action, enforced, path }) => enforced && !path && action !== "block")
    .filter(
      ({ evidence }) => "steps" in evidence && evidence.steps.some(({ step }) => step > before),
    );
}
