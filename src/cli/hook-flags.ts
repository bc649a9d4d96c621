/** The flags of a running hook. Commander takes too long to load for a call, and exits on an error. */
import { parseArgs } from "node:util";
import type { HookSettings } from "../hook/call.js";
import { readOptions } from "./options.js";

const FLAGS = {
  preset: { type: "string" },
  config: { type: "string" },
  set: { type: "string", multiple: true },
  observe: { type: "boolean" },
  user: { type: "boolean" },
} as const;

export function readHookFlags(args: string[]): HookSettings {
  const { values, tokens } = parseArgs({ args, options: FLAGS, tokens: true });
  for (const [name, flag] of Object.entries(FLAGS)) {
    if (flag.type === "boolean" || "multiple" in flag) continue;
    const given = tokens.filter((token) => token.kind === "option" && token.name === name);
    if (given.length > 1) throw new Error(`--${name} was given twice, and takes one value`);
  }
  const options = readOptions(values);
  if (values.observe) options.mode = "observe";
  return { options, user: values.user === true };
}
