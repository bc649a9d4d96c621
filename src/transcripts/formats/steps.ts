/** One agent run a record, as plain `steps`: the layout to convert any other log into. */
import { textEntries, userEntries } from "../../conversation/history.js";
import { describe } from "../../core/errors.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import { addRun, type Entry, type Format, GO_ON, INVALID_TOOL, identity } from "../format.js";
import { exitCodeOf } from "../shell.js";

/** What other logs call these fields. Without them, different calls would look the same. */
const OTHER_NAMES = {
  args: /arg|input|param|command/i,
  result: /result|output|observation|response|content|stdout|return/i,
};

function checkNames(step: Json): void {
  for (const [field, others] of Object.entries(OTHER_NAMES)) {
    const misnamed = !(field in step) && Object.keys(step).find((key) => others.test(key));
    if (misnamed) throw new Error(`has ${describe(misnamed)} where "${field}" is expected`);
  }
}

/** Throws what is wrong with the step, in words that follow "step 3". */
export function stepEntries(step: Json): Entry[] {
  if (typeof step.user === "string") return userEntries(step.user);
  if (typeof step.reply === "string")
    return [{ kind: "text", channel: "text", text: step.reply }, GO_ON];
  if (step.compacted === true) return [{ kind: "compacted" }];
  if (typeof step.milestone === "string") return [{ kind: "milestone", name: step.milestone }];
  if (typeof step.tool !== "string")
    throw new Error('has no "tool", "user", "reply" or "milestone"');
  checkNames(step);
  const inText = step.tool === INVALID_TOOL;
  const args = inText ? { text: string(step.text) } : step.args;
  const isError = typeof step.isError === "boolean" ? step.isError : undefined;
  return [
    ...textEntries("text", step.text),
    { kind: "call", name: step.tool, args, inText, round: idOf(step.round) },
    { kind: "result", output: step.result, isError, exitCode: exitCodeOf(step.exitCode) },
  ];
}

const isStep = (step: Json): boolean =>
  "user" in step || "reply" in step || ("tool" in step && "result" in step);

export const steps: Format = {
  matches: (record) => items(record.steps).map(fields).some(isStep),
  createReader: (output) => ({
    add(record) {
      const entries = items(record.steps).flatMap((step, index) => {
        try {
          return stepEntries(fields(step));
        } catch (error) {
          output.problem(`step ${index + 1} ${(error as Error).message}`);
          return [];
        }
      });
      addRun(output, { kind: "agent", format: "steps", ...identity(record) }, entries);
    },
  }),
};
