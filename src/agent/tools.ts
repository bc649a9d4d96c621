// Applies the caller's `tools` option to a call.

import type { AgentOptions, ToolCall, ToolLimits, ToolSettings } from "../core/agent-options.js";
import { AGENT_PRESETS, CAPS } from "../core/agent-presets.js";
import { badOption, checkKeys, isRecord } from "../core/checks.js";
import { LoopbrakeError } from "../core/errors.js";
import { mergeRules } from "../core/limits.js";
import { classify } from "./categories.js";
import { fingerprint } from "./fingerprint.js";
import { RULE_NAMES } from "./rules/index.js";
import { parseJson } from "./serialize.js";
import { excerpt, orDefault } from "./util.js";

export type Tools = NonNullable<AgentOptions["tools"]>;

/** A call as the rules see it. */
export interface Call {
  tool: string;
  id: string;
  category: string;
  /** Calls with one operation try the same thing, so the success of one resolves the others. */
  operation: string;
  limits?: ToolLimits;
}

function checkLimits(name: string, limits: unknown): void {
  if (!isRecord(limits)) throw badOption(name, "an object keyed by rule name", limits);
  checkKeys(name, limits, RULE_NAMES);
  try {
    mergeRules(AGENT_PRESETS.strict, limits);
  } catch (error) {
    throw new LoopbrakeError(
      "BAD_OPTION",
      (error as Error).message.replace("rules", () => name),
    );
  }
}

function checkTool(tool: string, settings: unknown): ToolSettings {
  const name = `tools.${tool}`;
  if (!isRecord(settings)) throw badOption(name, "an object or a function", settings);
  checkKeys(name, settings, ["category", "limits", "identity"]);
  const { category = "", limits = {}, identity = [] } = settings;
  if (typeof category !== "string" && typeof category !== "function") {
    throw badOption(`${name}.category`, "a name or a function", category);
  }
  const isList = Array.isArray(identity) && identity.every((key) => typeof key === "string");
  if (!isList && typeof identity !== "function") {
    throw badOption(`${name}.identity`, "a list of argument names or a function", identity);
  }
  checkLimits(`${name}.limits`, limits);
  return settings;
}

export function checkTools(tools: unknown = {}): Tools {
  if (!isRecord(tools)) throw badOption("tools", "an object keyed by tool name", tools);
  for (const [tool, settings] of Object.entries(tools)) {
    if (typeof settings !== "function") checkTool(tool, settings);
  }
  return tools as Tools;
}

/** Arguments come from a model, so whatever trips on their shape falls back on the default. */
export function readCall(given: ToolCall, tools: Tools): Call {
  const name = typeof given.name === "string" ? given.name : "";
  const tool = excerpt(name, CAPS.nameChars);
  const args = parseJson(given.args);
  const call = args === given.args ? given : { ...given, args };
  const entry = Object.hasOwn(tools, name) ? tools[name] : undefined;
  const { category, limits, identity }: ToolSettings =
    typeof entry === "function"
      ? checkTool(name, orDefault(() => entry(call)) ?? {})
      : (entry ?? {});

  const kind = orDefault(() => classify(tool, args)) ?? { category: "other" };
  const chosen = typeof category === "function" ? orDefault(() => category(call)) : category;
  const essence = orDefault(() => {
    if (typeof identity === "function") return identity(call);
    return identity && isRecord(args) ? identity.map((key) => args[key]) : args;
  });
  const id = fingerprint([name, essence ?? args]);
  return {
    tool,
    id,
    category: chosen || kind.category,
    operation: kind.command && kind.category !== "exploration" ? id : tool,
    limits,
  };
}

const REPLY = "(reply)";

/** A pass that made no call, as the rules see it. */
export const replyCall = (text: string): Call => ({
  tool: REPLY,
  id: fingerprint([REPLY, text]),
  category: "reply",
  operation: REPLY,
});
