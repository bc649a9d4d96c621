// Guesses what kind of call this is, from the words of its tool's name or from its shell command.
// A guess only says how to read the result and which limits apply: the result decides the rest.

import { isRecord } from "../core/checks.js";
import type { Kind, Manner } from "./call.js";
import { commandIn, commandKind } from "./commands.js";
import { isProse, words } from "./util.js";

const THOUGHT = words("think thinking thought reflect hypothesis sequentialthinking");
/** A plan's name has one of the first, and no word but these: `get_insurance_plan` is no plan. */
const PLAN = words("plan planning todo todos todowrite");
const PLANNING = words("write update set manage list tool");
const WAIT = words("wait sleep poll status watch await");
const SHELL = words("bash sh zsh shell terminal powershell cmd command exec execute run");

/** The first word of a name that is one of these verbs decides. */
const VERBS: [verbs: Set<string>, category: string, manner?: Manner][] = [
  [words("press keypress hotkey swipe"), "action", "key"],
  [words("click tap type fill hover drag"), "action", "screen"],
  [words("create add post send submit book record generate"), "action", "create"],
  [words("edit editor replace patch apply insert append"), "action", "edit"],
  [words("write overwrite save put"), "action", "overwrite"],
  [
    words("update delete remove move rename copy set run exec execute install build commit"),
    "action",
  ],
  [words("search find grep glob retrieve"), "exploration", "search"],
  [words("scroll"), "exploration", "key"],
  [
    words(
      "read get list ls view open cat fetch lookup query browse show describe inspect extract goto screenshot snapshot",
    ),
    "exploration",
  ],
];
const KEYS = words("key keys keystroke keystrokes keyboard");
const SCREEN = words("browser computer navigate mouse select");

const wordsIn = (name: string): string[] =>
  name
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .match(/[a-z]+/g) ?? [];

function verbIn(parts: string[]): Kind | undefined {
  for (const part of parts) {
    const found = VERBS.find(([verbs]) => verbs.has(part));
    if (found) return { category: found[1], manner: found[2] };
  }
  return undefined;
}

function isPlan(name: string, args: Record<string, unknown>): boolean {
  const parts = wordsIn(name.split(/__|[.:/]/).at(-1) as string);
  if (parts.some((part) => THOUGHT.has(part))) return true;
  const planning = parts.every((part) => PLAN.has(part) || PLANNING.has(part));
  if (!planning || parts[0] === "list" || !parts.some((part) => PLAN.has(part))) return false;
  // A plan is prose or a list. A call with an id or with neither keeps someone's records.
  const fields = Object.entries(args);
  if (fields.some(([key]) => /^id$|_id$|Id$/.test(key))) return false;
  return (
    fields.length === 0 || fields.some(([, value]) => typeof value === "object" || isProse(value))
  );
}

function kindByName(name: string, args: Record<string, unknown>): Kind {
  const parts = wordsIn(name);
  const has = (set: Set<string>) => parts.some((part) => set.has(part));
  if (
    /hand (?:off|over)|hando(?:ff|ver)|transfer to|(?:transfer|switch) agent/.test(parts.join(" "))
  )
    return { category: "other", manner: "handover" };
  // An editor or a browser may take its verb as an argument.
  const given = [args.action, args.command].find((verb) => typeof verb === "string") ?? "";
  const givenVerb = wordsIn(given.slice(0, 32)).slice(0, 2);
  if (KEYS.has(givenVerb[0] ?? "")) return { category: "action", manner: "key" };
  const verb = (/^[\w.]+(?:$|\()/.test(given) && verbIn(givenVerb)) || verbIn(parts);
  if (verb?.manner !== "create" && isPlan(name, args)) return { category: "plan" };
  if (has(KEYS) && (!verb || parts.includes("send"))) return { category: "action", manner: "key" };
  if (verb?.category === "action") return verb;
  // A tool such as `BashOutput` or `task_output` polls a job in the background.
  if (has(WAIT) || parts.at(-1) === "output" || given === "wait") return { category: "wait" };
  if (verb?.manner) return verb;
  if ("q" in args || "query" in args)
    return { category: verb?.category ?? "other", manner: "search" };
  if (verb) return verb;
  if (parts.includes("echo")) return { category: "other", manner: "echo" };
  return { category: "other", manner: has(SCREEN) ? "screen" : undefined };
}

export function classify(name: string, args: unknown): Kind {
  const command = wordsIn(name).some((part) => SHELL.has(part)) && commandIn(args);
  if (command) return commandKind(command);
  const fields = isRecord(args) ? args : {};
  const { category, manner } = kindByName(name, fields);
  const named =
    fields.path ?? fields.file_path ?? fields.filePath ?? fields.filename ?? fields.file;
  const path = typeof named === "string" ? named : undefined;
  if (path === undefined) return { category, manner: manner === "overwrite" ? undefined : manner };
  // To create a file is to write all of it.
  const whole =
    manner === "overwrite" || (manner === "create" && /create/i.test(name + fields.command));
  if (!whole) return { category, manner, path };
  const appends = fields.append === true || /^a/.test(String(fields.mode));
  return { category, manner: appends ? "edit" : "overwrite", path };
}
