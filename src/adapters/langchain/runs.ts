/** Finds each run's guard. LangChain gives a run no id, so a run is known by its latest reply. */
import { AIMessage, type BaseMessage, HumanMessage, type Runtime } from "langchain";
import type { AgentGuard } from "../../agent/guard.js";
import { readHistory, userEntries } from "../../conversation/history.js";
import { badOption } from "../../core/checks.js";
import type { Options } from "../../core/options.js";
import { guardAfter } from "../../history/check.js";
import { langchain } from "../../history/formats/langchain.js";
import { catchUp, type GuardedRun, replayedRun } from "../shared/agent-loop.js";
import { type Guarding, isAgentGuard } from "../shared/pass.js";

/** Gives a run its guard, such as by `runtime.configurable.thread_id`. It is called once a run. */
export type GuardFor = (runtime: Runtime<unknown>) => AgentGuard | PromiseLike<AgentGuard>;

const isSpoken = (message: BaseMessage): boolean =>
  HumanMessage.isInstance(message) && userEntries(message.content)[0]?.kind === "user";

export class Runs {
  readonly #guarding: Guarding | GuardFor;
  readonly #guards = new WeakMap<BaseMessage, Promise<AgentGuard>>();

  constructor(guarding: Guarding | GuardFor) {
    this.#guarding = guarding;
  }

  async beforeModel(runtime: Runtime<unknown>, messages: BaseMessage[]): Promise<GuardedRun> {
    const at = messages.findLastIndex(AIMessage.isInstance);
    const reply = messages.slice(at + 1).some(isSpoken) ? undefined : messages[at];
    const agent = await ((reply && this.#guards.get(reply)) ?? this.#given(runtime));
    if (agent) return { agent, findings: catchUp(agent, langchain, messages) };
    return replayedRun(langchain, messages, this.#guarding as Options);
  }

  /** The run moves on to `reply`. Another that starts from the same messages is a new one. */
  afterModel(messages: BaseMessage[], reply: AIMessage, agent: AgentGuard): void {
    const earlier = messages.findLast(AIMessage.isInstance);
    if (earlier) this.#guards.delete(earlier);
    this.#guards.set(reply, Promise.resolve(agent));
  }

  /** The reply is unknown in a run that was resumed from a checkpoint. */
  beforeTool(
    runtime: Runtime<unknown>,
    messages: BaseMessage[],
    reply: AIMessage,
  ): Promise<AgentGuard> {
    const replayed = async () => {
      const earlier = messages.slice(0, messages.lastIndexOf(reply));
      return (await guardAfter(readHistory(langchain, earlier), this.#guarding as Options)).agent;
    };
    const agent =
      this.#guards.get(reply) ?? this.#given(runtime).then((given) => given ?? replayed());
    this.#guards.set(reply, agent);
    return agent;
  }

  async #given(runtime: Runtime<unknown>): Promise<AgentGuard | undefined> {
    const guarding = this.#guarding;
    if (typeof guarding !== "function") return isAgentGuard(guarding) ? guarding : undefined;
    const agent = await guarding(runtime);
    if (isAgentGuard(agent)) return agent;
    throw badOption("the guard", "what `await createAgentGuard()` gives", agent);
  }
}
