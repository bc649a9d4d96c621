import type { Command } from "commander";
import { CLIENTS, type Client, clientNamed } from "../clients/index.js";
import { type HookStatus, statusOf } from "../hook/setup/status.js";
import { targetsFrom } from "../hook/targets.js";
import { EXIT_FOUND } from "./exit-codes.js";
import { localTime, say } from "./hook-terminal.js";

const UNKNOWN = "unknown: an earlier release, which does not say";

function rowsOf({ theirs, trial, lastRan }: HookStatus): string[][] {
  const { origin, problem } = trial ?? {};
  const rows = theirs.map((command) => ["your own", command]);
  if (problem) rows.push(["problem", problem]);
  if (trial && !origin && !problem) return [...rows, ["copy", UNKNOWN]];
  if (origin) rows.push(["copy", origin.copy], ["config", origin.configs.join(", ") || "none"]);
  if (origin?.flags.length) rows.push(["flags", origin.flags.join(" ")]);
  return [...rows, ["last ran", lastRan ? localTime(lastRan) : "not in the last week"]];
}

/** Gives whether the client has a hook of its own. */
function showHooks(client: Client): boolean {
  const hooks = targetsFrom(client, ".").flatMap((target) => {
    const status = statusOf(target, process.cwd());
    return status ? { ...target, status } : [];
  });
  for (const { file, project, status } of hooks) {
    const health = status.trial?.problem ? "broken" : status.trial ? "working" : "not tried";
    if (health === "broken") process.exitCode = EXIT_FOUND;
    const rows = [["file", file], ...rowsOf(status)];
    say(
      `${client.title}: installed for ${project ? "this project" : "all your projects"}, ${health}`,
    );
    say(...rows.map(([label = "", value]) => `  ${label.padEnd(10)}${value}`));
  }
  return hooks.length > 0;
}

function runStatus(): void {
  for (const client of CLIENTS) {
    if (showHooks(client)) continue;
    const host = clientNamed(client.guest?.host ?? "");
    const borrowed = host ? ` (it runs a project's hook for ${host.title}, if there is one)` : "";
    say(`${client.title}: not installed${borrowed}`);
  }
}

export function defineStatus(hook: Command): void {
  hook
    .command("status")
    .description("try each installed hook, and say what it runs and when it last ran")
    .action(runStatus);
}
