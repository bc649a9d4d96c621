/** Spares a call in a project's loopbrake.json, or takes that back, and leaves all other bytes alone. */
import { join, resolve } from "node:path";
import { CLIENTS } from "../clients/index.js";
import { halts } from "../core/verdict.js";
import {
  findProjectConfig,
  foldersUp,
  inMainCheckout,
  PROJECT_CONFIG,
  projectRoot,
} from "../files/project.js";
import { readExactly } from "../files/read.js";
import { replaceFile } from "../files/replace.js";
import { append, expect, parse, property, prune, replace, VERSION_ONLY } from "./jsonc-edits.js";
import { readLog } from "./log.js";
import { targetsFrom } from "./targets.js";

/** The config that the hook reads when it runs in this folder, whether or not it exists yet. */
export function configFor(folder: string): string {
  const hooked = CLIENTS.map((client) => targetsFrom(client, folder)[0]?.project).find(Boolean);
  return (
    findProjectConfig(folder) ?? resolve(projectRoot(folder) ?? hooked ?? folder, PROJECT_CONFIG)
  );
}

/** The latest halt in any checkout of this folder's project, and the config that could spare it. */
export function lastHalt(folder: string) {
  const roots = new Map(foldersUp(folder).map((each) => [inMainCheckout(each), each]));
  for (const halt of readLog().entries.filter(halts).reverse()) {
    const root = roots.get(inMainCheckout(halt.project));
    if (root) return { halt, file: findProjectConfig(halt.project) ?? join(root, PROJECT_CONFIG) };
  }
  return undefined;
}

/** The nodes on the way to each tool's settings. */
function toolsIn(text: string) {
  const root = parse(text);
  return { root, tools: expect(text, property(root, "tools"), "object", '"tools"') };
}

function withAllowance(text: string, selector: string, allowCalls: number): string {
  const { root, tools } = toolsIn(text);
  const settings = expect(text, property(tools, selector), "object", `"tools.${selector}"`);
  const present = property(settings, "allowCalls");
  if (present) return replace(text, present, allowCalls);
  if (settings) return append(text, settings, allowCalls, "allowCalls");
  if (tools) return append(text, tools, { allowCalls }, selector);
  if (root) return append(text, root, { [selector]: { allowCalls } }, "tools");
  return withAllowance(VERSION_ONLY, selector, allowCalls);
}

export async function allow(file: string, selector: string, calls: number): Promise<void> {
  await replaceFile(file, withAllowance(readExactly(file) ?? "", selector, calls));
}

/** Takes out the last allowance that `isMeant`, and gives its selector. */
export async function undoAllow(file: string, isMeant: (selector: string) => boolean) {
  const text = readExactly(file) ?? "";
  for (const { children: [key, settings] = [] } of toolsIn(text).tools?.children?.toReversed() ??
    []) {
    const allowance = property(settings, "allowCalls");
    if (!allowance || !isMeant(key?.value)) continue;
    await replaceFile(file, prune(text, allowance) ?? VERSION_ONLY);
    return String(key?.value);
  }
  return undefined;
}
