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
import { type CallKind, type CallPrint, isOnScreen, ON_SCREEN } from "./call.js";
import { outlineOf } from "./commands.js";
import { essenceOf } from "./identity.js";
import { classify } from "./kinds.js";
import { parseSelector, type Selector } from "./selector.js";

type Given = NonNullable<AgentOptions["tools"]>;

/** Those that name only a tool come first, so that one with an argument overrides them. */
export type Tools = { key: string; selects: Selector; entry: Given[string] }[];

function checkTool(tool: string, settings: unknown): ToolSettings {
  const name = `tools.${tool}`;
  if (!isRecord(settings)) throw badOption(name, "an object or a function", settings);
  checkKeys(name, settings, ["category", "limits", "identity", "allowCalls"]);
  const { category = "", limits = {}, identity = [], allowCalls = 1 } = settings;
  if (typeof category !== "string" && typeof category !== "function")
    throw badOption(`${name}.category`, "a name or a function", category);
  const isList = Array.isArray(identity) && identity.every((key) => typeof key === "string");
  if (!isList && typeof identity !== "function")
    throw badOption(`${name}.identity`, "a list of argument names or a function", identity);
  if (!Number.isInteger(allowCalls) || (allowCalls as number) < 1)
    throw badOption(`${name}.allowCalls`, "a whole number of 1 or more", allowCalls);
  if (!isRecord(limits)) throw badOption(`${name}.limits`, "an object keyed by rule name", limits);
  checkKeys(`${name}.limits`, limits, RULE_NAMES);
  try {
    mergeRules(AGENT_PRESETS.strict, limits);
  } catch (error) {
    const message = (error as Error).message.replace("rules", () => `${name}.limits`);
    throw new LoopbrakeError("BAD_OPTION", message);
  }
  return settings;
}

export function parseTools(tools: unknown = {}): Tools {
  if (!isRecord(tools)) throw badOption("tools", "an object keyed by tool name", tools);
  const parsed = Object.entries(tools as Given).map(([key, given]) => {
    const selects = parseSelector(key);
    return { key, selects, entry: typeof given === "function" ? given : checkTool(key, given) };
  });
  return parsed.sort((a, b) => Number(a.key.endsWith(")")) - Number(b.key.endsWith(")")));
}

/** Every entry that selects the call applies, each laid over those before it. */
function settingsFor(call: ToolCall, command: string | undefined, tools: Tools) {
  let settings: ToolSettings & Pick<CallPrint, "allowance"> = {};
  for (const { key, selects, entry } of tools) {
    if (!orDefault(() => selects(call.name, call.args, command))) continue;
    const own =
      typeof entry === "function" ? checkTool(key, orDefault(() => entry(call)) ?? {}) : entry;
    settings = { ...settings, ...own, limits: { ...settings.limits, ...own.limits } };
    if (own.allowCalls) settings.allowance = { key: fingerprint(key), calls: own.allowCalls };
  }
  return settings;
}

/** Arguments come from a model, so whatever trips on their shape falls back on the default. */
export function readCall(given: ToolCall, tools: Tools): CallPrint {
  const name = typeof given.name === "string" ? given.name : "";
  const tool = excerpt(name, CAPS.nameChars);
  const args = parseJson(given.args);
  const call = args === given.args ? given : { ...given, args };
  const guessed: CallKind = orDefault(() => classify(tool, args)) ?? { category: "other" };
  const { category, limits, identity, allowance } = settingsFor(call, guessed.command, tools);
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
    allowance,
  };
}

/** A pass that made no call, as the rules see it. */
export const replyCall = (text: string): CallPrint => ({
  tool: "(reply)",
  id: fingerprint(["(reply)", text]),
  category: "reply",
  manner: "reply",
  operation: "(reply)",
});
