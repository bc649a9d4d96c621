/**
 * `loopbrake/openai-agents`: the `@openai/agents` package. The adapter takes the runner, so that it
 * covers every agent, model and tool that a run reaches, and changes none of them.
 */
import type {
  Agent,
  AgentInputItem,
  CallModelInputFilter,
  IndividualRunOptions,
  ModelResponse,
  Runner,
  RunStreamEvent,
} from "@openai/agents";
import type { AgentGuard } from "../../agent/guard.js";
import { promptOfConversation } from "../../conversation/prompt.js";
import { isRecord } from "../../core/checks.js";
import { describe, shareAcrossBuilds } from "../../core/errors.js";
import type { Options } from "../../core/options.js";
import type { Finding } from "../../core/verdict.js";
import { inHindsight } from "../../history/check.js";
import { openaiAgents } from "../../history/formats/openai-agents.js";
import { Replay } from "../../history/replay.js";
import type { Json } from "../../json/read.js";
import { beginRun, checkReplayable, feedbackText, nextRound } from "../shared/agent-loop.js";
import { Inspector } from "../shared/inspector.js";
import { overriding } from "../shared/overriding.js";
import {
  deltasOf,
  type Guarding,
  guardOpener,
  openPass,
  stopError,
  trims,
} from "../shared/pass.js";
import { stopByServer } from "../shared/server-stop.js";
import { outputIn, RUN_EVENTS, wireEventIn } from "./events.js";

export { StreamStoppedError } from "../shared/stopped.js";

/** What a run fails with when the agent guard halts it. */
export class RunHaltedError extends Error {
  static {
    shareAcrossBuilds(RunHaltedError, "RunHaltedError");
  }

  override readonly name = "RunHaltedError";
  readonly finding: Finding;
  readonly #history: AgentInputItem[];

  constructor(finding: Finding, history: AgentInputItem[]) {
    super(finding.message);
    this.finding = finding;
    this.#history = history;
  }

  /** The conversation so far, with every call answered. A getter, to keep it out of logs. */
  get history(): AgentInputItem[] {
    return this.#history;
  }
}

/**
 * Adds to the text of a result or a message. The runner gives a filter copies, and must get the same
 * ones back: it would save any other item in the session, as something that a person had said.
 */
function addFeedback(item: Json, feedback: string): void {
  const field = "output" in item ? "output" : "content";
  const held = item[field];
  if (typeof held === "string") item[field] = `${held}\n\n${feedback}`;
  else if (Array.isArray(held)) held.push({ type: "input_text", text: feedback });
  else if (isRecord(held) && held.type === "text") held.text = `${held.text}\n\n${feedback}`;
}

/** Follows one run, from the input of each request and the events of each reply. */
class RunWatcher {
  readonly #guarding: Guarding;
  #agent: AgentGuard | undefined;
  #inspector: Inspector<RunStreamEvent> | undefined;
  #seenItems = 0;
  #prompt = "";
  /** By the index of the item that earned it. */
  readonly #feedback = new Map<number, string>();

  constructor(guarding: Guarding) {
    this.#guarding = guarding;
  }

  /** Starts a pass, and gives its input with the feedback so far. */
  async prepare(input: AgentInputItem[], instructions?: string): Promise<AgentInputItem[]> {
    this.endPass();
    const { agent, findings } = this.#agent
      ? { agent: this.#agent, findings: this.#review(this.#agent, input.slice(this.#seenItems)) }
      : await beginRun(this.#guarding, openaiAgents, input);
    if (agent.halted) throw new RunHaltedError(agent.halted, input);
    // A handoff's filter has rewritten the history.
    if (input.length <= this.#seenItems) this.#feedback.clear();
    if (findings.length > 0) this.#feedback.set(input.length - 1, feedbackText(findings));
    this.#agent = agent;
    this.#seenItems = input.length;
    this.#prompt = promptOfConversation(openaiAgents, [
      { role: "system", content: instructions },
      ...input,
    ]);
    this.#inspector = new Inspector<RunStreamEvent>(agent, {
      formatOf: () => RUN_EVENTS,
      prompt: () => this.#prompt,
      sentIn: wireEventIn,
    });
    for (const [index, feedback] of this.#feedback) addFeedback(input[index] as Json, feedback);
    return input;
  }

  inspect(event: RunStreamEvent, handOn: (event: RunStreamEvent) => void): void {
    const inspector = this.#inspector;
    const isModels = inspector && event.type === "raw_model_stream_event";
    const passed = isModels ? inspector.inspect(event) : [event];
    const stopped = inspector?.stopped;
    // The protocol's events that were held have the loop in them, uncut.
    for (const each of passed) if (!stopped || !wireEventIn(each)) handOn(each);
    if (stopped && isModels) throw stopped;
  }

  /** The last reply of a run that was not streamed gets the same verdict, once it is paid for. */
  judge({ output, providerData }: ModelResponse): void {
    // A run that was resumed may end with no pass of its own.
    if (!this.#agent) return;
    const pass = openPass(guardOpener(this.#agent, this.#prompt));
    const stop =
      pass.push(deltasOf(output.flatMap(openaiAgents.entries))) ??
      stopByServer(providerData, pass, this.#agent);
    pass.close();
    if (stop) throw stopError(stop, pass.texts);
  }

  endPass(): void {
    this.#inspector?.close();
  }

  #review(agent: AgentGuard, items: AgentInputItem[]): Finding[] {
    const replay = new Replay(agent);
    const round = nextRound(agent);
    return items
      .flatMap(openaiAgents.entries)
      .flatMap((entry) => replay.push(entry.kind === "call" ? { ...entry, round } : entry) ?? [])
      .map(inHindsight);
  }
}

/** The runner hands each event to `_addItem` as it reads the reply, whoever reads the result. */
interface StreamedRun {
  _addItem?(event: RunStreamEvent): void;
  _preserveQueuedItemsOnError?(): void;
  completed: Promise<void>;
  state: { _lastTurnResponse?: ModelResponse };
}

/** A throw from there leaves the model's stream, which cancels the request, and fails the run. */
function watchEvents(result: StreamedRun, watcher: RunWatcher, trim: boolean): void {
  // A run that fails drops what its reader has yet to get, which would be the clean ending.
  if (trim) result._preserveQueuedItemsOnError?.();
  const add = result._addItem?.bind(result);
  if (!add) throw new TypeError("guardRunner cannot guard the streams of this @openai/agents");
  result._addItem = (event) =>
    watcher.inspect(event, (passed) => {
      const reply = result.state._lastTurnResponse;
      const trimmed = passed !== event && outputIn(passed);
      // The runner has taken its history from this event already, before `trim` could cut it.
      if (reply && trimmed) reply.output = trimmed;
      add(passed);
    });
  const endPass = () => watcher.endPass();
  result.completed.then(endPass, endPass);
}

/**
 * Gives a runner whose runs are guarded. A stop fails the run with `StreamStoppedError`, and cancels
 * the request if it is streamed. A halt fails the run with `RunHaltedError`.
 */
export function guardRunner(runner: Runner, guarding?: Options | AgentGuard): Runner {
  if (typeof runner?.run !== "function" || !runner.config) {
    throw new TypeError(`guardRunner takes a \`new Runner()\`, not ${describe(runner)}`);
  }
  if (!("callModelInputFilter" in runner.config)) {
    throw new TypeError("guardRunner needs a later @openai/agents; use loopbrake/fetch");
  }
  checkReplayable(guarding);

  async function run(agent: Agent, input: string, options: IndividualRunOptions = {}) {
    if (options.conversationId ?? options.previousResponseId) {
      throw new TypeError("guardRunner cannot guard a run whose history only the server has");
    }
    const watcher = new RunWatcher(guarding);
    const own = options.callModelInputFilter ?? runner.config.callModelInputFilter;
    const callModelInputFilter: CallModelInputFilter = async (request) => {
      const { input, instructions } = request.modelData;
      const modelData = { instructions, input: await watcher.prepare(input, instructions) };
      return own ? own({ ...request, modelData }) : modelData;
    };
    if (options.stream) {
      const result = await runner.run(agent, input, { ...options, callModelInputFilter });
      watchEvents(result, watcher, trims(guarding));
      return result;
    }
    const result = await runner.run(agent, input, { ...options, callModelInputFilter });
    for (const reply of result.rawResponses.slice(-1)) watcher.judge(reply);
    return result;
  }

  return overriding(runner, { run });
}
