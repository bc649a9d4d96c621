/** One agent run a record, as plain `steps`: the layout to convert any other log into. */
import { textEntries, userEntries } from "../../conversation/history.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import { addRun, type Entry, type Format, GO_ON, INVALID_TOOL, identity } from "../format.js";
import { exitCodeOf } from "../shell.js";

function stepEntries(step: Json): Entry[] | undefined {
  if (typeof step.user === "string") return userEntries(step.user);
  if (typeof step.reply === "string")
    return [{ kind: "text", channel: "text", text: step.reply }, GO_ON];
  if (step.compacted === true) return [{ kind: "compacted" }];
  if (typeof step.milestone === "string") return [{ kind: "milestone", name: step.milestone }];
  if (typeof step.tool !== "string") return undefined;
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
        const read = stepEntries(fields(step));
        if (!read)
          output.problem(`step ${index + 1} has no "tool", "user", "reply" or "milestone"`);
        return read ?? [];
      });
      addRun(output, { kind: "agent", format: "steps", ...identity(record) }, entries);
    },
  }),
};
