// Guesses what kind of call this is, from the words of its tool's name or from its shell command.
// A guess only says how to read the result and which limits apply: the result decides the rest.

import { isRecord } from "../../core/checks.js";
import { isProse, words } from "../util.js";
import { type CallKind, type CallManner, PAUSE } from "./call.js";
import { commandIn, commandKind } from "./commands.js";

const THOUGHT = words("think thinking thought reflect hypothesis sequentialthinking");
/** A plan's name has one of the first, and no word but these: `get_insurance_plan` is no plan. */
const PLAN = words("plan planning todo todos todowrite");
const PLANNING = words("write update set manage list tool");
const WAIT = words("wait sleep poll watch await");
const SHELL = words("bash sh zsh shell terminal powershell cmd command exec execute run");

/** The first word of a name that is one of these verbs decides. */
const VERBS: [verbs: Set<string>, category: string, manner?: CallManner][] = [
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
const HANDOVER = /hand (?:off|over)|hando(?:ff|ver)|transfer to|(?:transfer|switch) agent/;
const WRITING_QUERY =
  /^\s*(?:insert into|update \S+ set|delete from|(?:create|alter|drop) table|mutation\b.{0,80}\{)/i;
const KEY_PRESS: CallKind = { category: "action", manner: "key" };

type Fields = Record<string, unknown>;

const hasAny = (parts: string[], set: Set<string>) => parts.some((part) => set.has(part));

const wordsIn = (name: string): string[] =>
  name.match(/[A-Z]*[a-z]+|[A-Z]+/g)?.map((word) => word.toLowerCase()) ?? [];

function verbIn(parts: string[]): CallKind | undefined {
  const found = parts.map((part) => VERBS.find(([verbs]) => verbs.has(part))).find(Boolean);
  return found && { category: found[1], manner: found[2] };
}

/** A plan is prose or a list, and a call with an id keeps someone's records. */
function isPlan(name: string, args: Fields): boolean {
  // The name of a server may come before the tool's.
  const parts = wordsIn(name.split(/__|[.:/]/).at(-1) as string);
  if (hasAny(parts, THOUGHT)) return true;
  const onlyPlans = parts.every((part) => PLAN.has(part) || PLANNING.has(part));
  if (!onlyPlans || "id" in args || parts[0] === "list") return false;
  const values = Object.values(args);
  return values.length === 0 || values.some((value) => typeof value === "object" || isProse(value));
}

/** An editor or a browser may take its verb as an argument: `view`, `left_click` or `click("12")`. */
function verbInArguments({ action, command }: Fields): CallKind | undefined {
  const given = action ?? command;
  const verb = typeof given === "string" && /^[\w.]{1,32}(?=$|\()/.exec(given)?.[0];
  if (!verb) return undefined;
  if (verb === "wait") return PAUSE;
  return KEYS.has(verb) ? KEY_PRESS : verbIn(wordsIn(verb));
}

function kindByName(name: string, parts: string[], args: Fields): CallKind {
  if (HANDOVER.test(parts.join(" "))) return { category: "other", manner: "handover" };
  if ((hasAny(parts, THOUGHT) || hasAny(parts, PLAN)) && isPlan(name, args))
    return { category: "plan" };
  const verb = verbInArguments(args) ?? verbIn(parts);
  if (parts.includes("send") && (hasAny(parts, KEYS) || parts.includes("input"))) return KEY_PRESS;
  if (verb?.category === "action") return verb;
  if (typeof args.query === "string" && WRITING_QUERY.test(args.query))
    return { category: "action" };
  if (hasAny(parts, WAIT)) return PAUSE;
  // A tool such as `BashOutput` or `task_output` polls a job in the background.
  if (parts.includes("status") || parts.at(-1) === "output") return { category: "wait" };
  if (!verb?.manner && "query" in args)
    return { category: verb?.category ?? "other", manner: "search" };
  return verb ?? { category: "other", manner: hasAny(parts, SCREEN) ? "screen" : undefined };
}

export function classify(name: string, args: unknown): CallKind {
  const parts = wordsIn(name);
  const command = hasAny(parts, SHELL) && commandIn(args);
  if (command) return { ...commandKind(command), command };
  const fields = isRecord(args) ? args : {};
  // To type nothing into a terminal is to wait for what it prints.
  if ((fields.keystrokes ?? fields.chars) === "") return PAUSE;
  const { category, manner } = kindByName(name, parts, fields);
  const path = fields.path ?? fields.file_path ?? fields.filePath ?? fields.filename ?? fields.file;
  if (typeof path !== "string")
    return { category, manner: manner === "overwrite" ? undefined : manner };
  const appends = fields.append === true || fields.mode === "a" || fields.mode === "append";
  return { category, manner: appends ? "edit" : manner, path };
}
