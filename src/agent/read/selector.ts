// The keys of the `tools` option: `Bash`, `mcp__ci__*`, `Bash(npm test *)` or `read(path: src/*)`.

import type { ToolCall } from "../../core/agent-options.js";
import { isRecord } from "../../core/checks.js";
import { LoopbrakeError } from "../../core/errors.js";
import { globMatcher, literalGlob } from "../../core/glob.js";
import { parseJson } from "../serialize.js";
import { essenceOf } from "./identity.js";
import { classify } from "./kinds.js";

/** `command` is set for a shell call. */
export type Selector = (name: string, args: unknown, command?: string) => boolean;

const WITH_ARGUMENT = /^([^()]*[^()\s])\((.*\S.*)\)$/s;
const NAMED = /^(\w+): (.*)$/s;

/** The arguments that a glob can match, each with its name. */
function scalarsIn(args: unknown): [name: string, text: string][] {
  return Object.entries(isRecord(args) ? args : { "": args })
    .filter(([, value]) => ["string", "number", "boolean"].includes(typeof value))
    .map(([name, value]) => [name, String(value).trim()]);
}

export function parseSelector(key: string): Selector {
  if (!/[()]|^\s|\s$|^$/.test(key)) return globMatcher(key);
  const [, tool, glob] = WITH_ARGUMENT.exec(key) ?? [];
  if (!tool || !glob) {
    const forms = "TOOL, TOOL(GLOB) or TOOL(ARGUMENT: GLOB)";
    const message = `tools has ${JSON.stringify(key)}, which can match no call; write ${forms}`;
    throw new LoopbrakeError("BAD_OPTION", message);
  }
  const [, argument, valueGlob = ""] = NAMED.exec(glob.trim()) ?? [];
  const isTool = globMatcher(tool);
  const isWhole = globMatcher(glob.trim());
  const isValue = globMatcher(valueGlob);
  return (name, args, command) => {
    if (!isTool(name)) return false;
    const scalars = scalarsIn(args);
    if (scalars.some(([each, text]) => each === argument && isValue(text))) return true;
    if (command !== undefined) return isWhole(command.trim());
    // `*(make)` is that command in any shell, and not a search for the word.
    return tool !== "*" && scalars.some(([, text]) => isWhole(text));
  };
}

/** Selects this command and no other, whatever the shell tool is called. */
export const commandSelector = (command: string): string => `*(${literalGlob(command.trim())})`;

/** Selects a call by its command, or else by its tool and its first argument. */
export function selectorOf({ name, args: given }: ToolCall): string {
  const args = parseJson(given);
  const kind = classify(name, args);
  if (kind.command?.trim()) return commandSelector(kind.command);
  const tool = literalGlob(name).replace(/[()\s]/g, "*");
  const first = scalarsIn(essenceOf(args, kind)).find(([key, text]) => text && /^\w+$/.test(key));
  return first ? `${tool}(${first[0]}: ${literalGlob(first[1])})` : tool;
}
