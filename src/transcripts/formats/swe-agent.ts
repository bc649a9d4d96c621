/** SWE-agent trajectories: each action is a line for the shell, which has the agent's tools too. */
import { textEntries } from "../../conversation/history.js";
import { fields, items, type Json, string } from "../../json/read.js";
import { addRun, type Entry, type Format, GO_ON, identity } from "../format.js";

const OWN_TOOL =
  /^(open|goto|scroll_up|scroll_down|create|edit|insert|search_dir|search_file|find_file|submit)(?=\s|$)/;
const EDITOR = /^str_replace_editor\s+(\w+)\s*(.*)$/s;

function callOf(action: string): Entry {
  const [, command, rest] = EDITOR.exec(action) ?? [];
  if (command) return { kind: "call", name: "str_replace_editor", args: { command, rest } };
  return { kind: "call", name: OWN_TOOL.exec(action)?.[0] ?? "bash", args: { command: action } };
}

function stepEntries(step: Json, index: number, steps: Json[]): Entry[] {
  const text = textEntries("text", step.thought ?? step.response);
  const action = string(step.action).trim();
  if (action === "") return index === steps.length - 1 ? text : [...text, GO_ON];
  return [...text, callOf(action), { kind: "result", output: step.observation }];
}

const stepsOf = (record: Json): Json[] => items(record.trajectory).map(fields);

export const sweAgent: Format = {
  matches: (record) => stepsOf(record).some((step) => "action" in step && "observation" in step),
  createReader: (output) => ({
    add(record) {
      const info = { kind: "agent", format: "swe-agent", ...identity(record) } as const;
      addRun(output, info, stepsOf(record).flatMap(stepEntries));
    },
  }),
};
