import type { Command } from "commander";
import type { Action } from "../core/verdict.js";
import { type LogEntry, readLog } from "../hook/log.js";
import { localTime, say } from "./hook-terminal.js";
import { printable, printableJson } from "./terminal.js";

const UNIT_MINUTES: Record<string, number> = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

const DEEDS: Record<Action, string> = {
  warn: "warning",
  replan: "warning",
  block: "block",
  ask: "halt",
  stop: "halt",
};

function timeOf(since: string): number {
  const [, count, unit = ""] = /^(\d+(?:\.\d+)?)([mhdw])$/.exec(since) ?? [];
  if (count) return Date.now() - Number(count) * (UNIT_MINUTES[unit] ?? 0) * 60_000;
  // JavaScript would read a date alone as midnight in Greenwich.
  const time = Date.parse(since.length === "2026-03-09".length ? `${since}T00:00` : since);
  if (/^\d{4}-\d\d-\d\d/.test(since) && !Number.isNaN(time)) return time;
  throw new Error(
    `--since ${since}: write a span such as 30m, 12h, 7d or 2w, or a date such as 2026-03-09`,
  );
}

function sayTable(entries: LogEntry[]): void {
  const rows = entries.map(({ time, action, enforced, rule, project, call = "" }) => {
    const deed = `${DEEDS[action]}${enforced ? "" : " (observed)"}`;
    return [localTime(new Date(time)), deed, rule, project, String(call)].map(printable);
  });
  const widths = [0, 1, 2, 3].map((at) => Math.max(...rows.map((row) => row[at]?.length ?? 0)));
  say(
    ...rows.map((row) =>
      row
        .map((cell, at) => cell.padEnd(widths[at] ?? 0))
        .join("  ")
        .trimEnd(),
    ),
  );
}

function runLog({ since, json }: { since?: string; json?: boolean }): void {
  const from = since === undefined ? undefined : timeOf(since);
  const { entries: all, unread, file } = readLog();
  const entries = all.filter(({ time }) => from === undefined || Date.parse(time) >= from);
  if (json) say(...entries.map((entry) => printableJson(entry)));
  else if (entries.length > 0) sayTable(entries);
  else say(`The hook has found nothing${since ? " in that time" : ""}.`);
  if (unread > 0)
    process.stderr.write(
      `loopbrake: ${printable(file)}: lines that could not be read: ${unread}\n`,
    );
}

export function defineLog(hook: Command): void {
  hook
    .command("log")
    .description("list the hook's warnings, blocks and halts, in all your projects")
    .option("--since <when>", "a span such as 12h or 7d, or a date such as 2026-03-09")
    .option("--json", "one line of JSON for each")
    .action(runLog);
}
