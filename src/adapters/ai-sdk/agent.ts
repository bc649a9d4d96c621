/** The agent guard in the AI SDK's tool loop. */
import type {
  LanguageModel,
  ModelMessage,
  PrepareStepFunction,
  StopCondition,
  Tool,
  ToolSet,
} from "ai";
import type { AgentGuard } from "../../agent/guard.js";
import { markFeedback } from "../../conversation/feedback.js";
import { badOption, isRecord } from "../../core/checks.js";
import type { Options } from "../../core/options.js";
import type { Verdict } from "../../core/verdict.js";
import { aiSdk } from "../../history/formats/ai-sdk.js";
import { findingOf } from "../../history/replay.js";
import { beginRun, catchUp, checkReplayable } from "../shared/agent-loop.js";
import { type Guarding, isAgentGuard } from "../shared/pass.js";
import { guardReplies, isOld, tooOld } from "./model.js";
import type { ProviderModel } from "./parts.js";
import { CallBlockedError, StepWatcher, undelivered } from "./watcher.js";

export interface StepSettings<Tools extends ToolSet> {
  tools: Tools;
  stopWhen?: StopCondition<NoInfer<Tools>> | StopCondition<NoInfer<Tools>>[];
  prepareStep?: PrepareStepFunction<NoInfer<Tools>>;
}

function gated(
  tool: Tool,
  gate: (args: unknown, id: string, messages: ModelMessage[]) => Verdict | undefined,
): Tool {
  // Version 4 would never call `prepareStep`, so only its tools can give it away.
  if ("parameters" in tool && !tool.inputSchema) throw tooOld("guardSteps");
  const { execute } = tool;
  if (!execute) return tool;
  const guarded: typeof execute = (args, options) => {
    const refusal = findingOf(gate(args, options.toolCallId, options.messages));
    if (refusal) throw new CallBlockedError(markFeedback(refusal.feedback));
    return execute.call(tool, args, options);
  };
  return { ...tool, execute: guarded } as Tool;
}

/** A name, or a model of the older interface, is made into a model only after `prepareStep`. */
function guardedModel(model: LanguageModel, agent: AgentGuard): LanguageModel {
  if (typeof model === "string" || model.specificationVersion === "v2") return model;
  const { specificationVersion, provider, modelId, supportedUrls } = model;
  return {
    specificationVersion,
    provider,
    modelId,
    supportedUrls,
    ...guardReplies(model as ProviderModel, agent),
  };
}

function guardLoop<Tools extends ToolSet>(
  { tools, stopWhen = [], prepareStep }: StepSettings<Tools>,
  guarding: Guarding,
): Required<StepSettings<Tools>> {
  const given = isAgentGuard(guarding) ? guarding : undefined;
  /**
   * Runs may overlap, and the SDK gives them no id. Each has its own list of steps, and hands its
   * tools the list of messages that `prepareStep` was given or, in version 7, a copy of what it gave.
   */
  const watchers = new WeakMap<object, StepWatcher>();

  async function watcherOf(steps: object, messages: ModelMessage[]): Promise<StepWatcher> {
    const known = watchers.get(steps);
    if (known) {
      catchUp(known.agent, aiSdk, messages);
      return known;
    }
    const run = await beginRun(guarding, aiSdk, messages);
    if (given) run.findings.push(...undelivered(given, messages));
    return new StepWatcher(run);
  }

  const gate =
    (name: string) =>
    (args: unknown, id: string, messages: ModelMessage[] = []) => {
      const watcher = watchers.get(messages) ?? watchers.get(messages.at(-1) ?? messages);
      // A call that waited for approval runs before its run's first step.
      return watcher ? watcher.gate(name, args, id) : given?.beforeTool({ name, args });
    };

  const review: StopCondition<Tools> = ({ steps }) => {
    watchers.get(steps)?.review(steps.at(-1));
    // A run's own guard cannot be asked why it halted, so it takes one more step to say so.
    return Boolean(given?.halted);
  };

  return {
    tools: Object.fromEntries(
      Object.entries(tools).map(([name, tool]) => [name, gated(tool, gate(name))]),
    ) as Tools,
    stopWhen: [review, stopWhen].flat(),
    async prepareStep(step) {
      // From version 6 on, the SDK has brought the model up to date by now.
      if (isOld(step.model)) throw tooOld("guardSteps");
      const watcher = await watcherOf(step.steps, step.messages);
      const { agent } = watcher;
      const prepared = watcher.prepare(step.messages);
      const own = await prepareStep?.({ ...step, messages: prepared });
      const sent = own?.messages ?? prepared;
      // Runs may share their messages, so the last is copied to tell them apart.
      const last = sent.slice(-1).map((message) => ({ ...message }));
      for (const key of [step.steps, step.messages, ...last]) watchers.set(key, watcher);
      const settings = { ...own, messages: [...sent.slice(0, -1), ...last] };
      if (agent.halted) {
        return { ...settings, model: guardedModel(step.model, agent), toolChoice: "none" };
      }
      return given
        ? settings
        : { ...settings, model: guardedModel(own?.model ?? step.model, agent) };
    },
  };
}

/**
 * Gives `tools`, `stopWhen` and `prepareStep` back with the guards added, to spread into
 * `generateText`, `streamText` or an agent. Each run gets an agent guard of its own, which has seen
 * its messages and guards its model's text too. A halt ends it with a step that says why.
 */
export function guardSteps<Tools extends ToolSet>(
  settings: StepSettings<Tools>,
  options?: Options,
): NoInfer<Required<StepSettings<Tools>>>;
/** The same with a guard that you keep for one conversation. The loop ends when it is `halted`. */
export function guardSteps<Tools extends ToolSet>(
  agent: AgentGuard,
  settings: StepSettings<Tools>,
): NoInfer<Required<StepSettings<Tools>>>;
export function guardSteps(first: StepSettings<ToolSet> | AgentGuard, second?: object) {
  const guardFirst = isAgentGuard(first) || first instanceof Promise;
  const settings = (guardFirst ? second : first) as StepSettings<ToolSet> | undefined;
  const guarding = guardFirst ? (first as AgentGuard) : second;
  checkReplayable(guarding);
  if (isRecord(settings?.tools)) return guardLoop(settings, guarding);
  throw badOption("tools", "the run's tools, by name", settings?.tools);
}
