/** The flags of a running hook. Commander takes too long to load for a call, and exits on an error. */
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { findInProject, findProjectConfig, projectRoot } from "../files/project.js";
import type { HookSettings } from "../hook/call.js";
import { readOptions } from "./options.js";

const FLAGS = {
  preset: { type: "string" },
  config: { type: "string" },
  set: { type: "string", multiple: true },
  observe: { type: "boolean" },
  user: { type: "boolean" },
} as const;

function parseFlags(args: string[]) {
  const { values, tokens } = parseArgs({ args, options: FLAGS, tokens: true });
  for (const name of ["preset", "config"]) {
    const given = tokens.filter((token) => token.kind === "option" && token.name === name);
    if (given.length > 1) throw new Error(`--${name} was given twice, and takes one value`);
  }
  return values;
}

/** `folder` is where the agent works. */
export function readHookFlags(given: string[], folder: string): HookSettings {
  // cmd knows no `;`, and hands on the end of the installed command.
  const args = given.slice(0, [...given, ";"].indexOf(";"));
  // Node loads its parser on first use, which shows in the cost of a call.
  const values: ReturnType<typeof parseFlags> = args.length > 0 ? parseFlags(args) : {};
  const found = findProjectConfig(folder);
  const config = values.config ? (findInProject(folder, values.config) ?? values.config) : found;
  const options = readOptions({ ...values, config });
  if (values.observe) options.mode = "observe";
  // What `hook allow` wrote holds under any other config too.
  if (found !== config)
    options.tools = { ...readOptions({ config: found }).tools, ...options.tools };
  const origin = {
    copy: dirname(dirname(fileURLToPath(import.meta.url))),
    configs: [...new Set([config, found])].filter((file) => file !== undefined),
    flags: args,
    project: projectRoot(folder) ?? resolve(folder),
    user: values.user === true,
  };
  return { options, origin };
}
