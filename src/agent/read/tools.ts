// Applies the caller's `tools` option to a call.

import type { AgentOptions, ToolCall, ToolSettings } from "../../core/agent-options.js";
import { AGENT_PRESETS, CAPS } from "../../core/agent-presets.js";
import { badOption, checkKeys, isRecord } from "../../core/checks.js";
import { LoopbrakeError } from "../../core/errors.js";
import { mergeRules } from "../../core/limits.js";
import { fingerprint, hash32 } from "../fingerprint.js";
import { RULE_NAMES } from "../rules/index.js";
import { parseJson } from "../serialize.js";
import { excerpt, orDefault } from "../util.js";
import { type Call, isOnScreen, type Kind, ON_SCREEN } from "./call.js";
import { outlineOf } from "./commands.js";
import { essenceOf } from "./identity.js";
import { classify } from "./kinds.js";

export type Tools = NonNullable<AgentOptions["tools"]>;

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

  const guessed: Kind = orDefault(() => classify(tool, args)) ?? { category: "other" };
  const chosen = typeof category === "function" ? orDefault(() => category(call)) : category;
  // The caller's word overrules all that was guessed with the category.
  const overruled = chosen && chosen !== guessed.category;
  const kind = overruled ? { ...guessed, category: chosen, manner: undefined } : guessed;
  const essence = orDefault(() => {
    if (typeof identity === "function") return identity(call);
    return identity && isRecord(args) ? identity.map((key) => args[key]) : essenceOf(args, kind);
  });
  const id = fingerprint([name, essence ?? args]);
  const { manner, command, path } = kind;
  const runs = command && guessed.category !== "exploration";
  const operation = isOnScreen(kind) ? ON_SCREEN : tool;
  return {
    tool,
    id,
    category: kind.category,
    manner,
    shell: command !== undefined,
    target: path === undefined ? undefined : hash32(path.slice(-CAPS.sampleChars)),
    operation: runs ? id : operation,
    batch: runs ? String(hash32(outlineOf(command))) : undefined,
    limits,
  };
}

const REPLY = "(reply)";

/** A pass that made no call, as the rules see it. */
export const replyCall = (text: string): Call => ({
  tool: REPLY,
  id: fingerprint([REPLY, text]),
  category: "reply",
  manner: "reply",
  operation: REPLY,
});
