/** mini-swe-agent: chat messages in which, without tool calling, the "user" is the shell. */
import { textOf } from "../../conversation/history.js";
import { fields, items, type Json, string } from "../../json/read.js";
import { addRun, checkRoles, type Entry, type Format, INVALID_TOOL, identity } from "../format.js";
import { withExitCode } from "../shell.js";
import { createMessageReader } from "./messages.js";

/** The items of the Responses API have none. */
const ROLES = ["system", "developer", "user", "assistant", "tool", "exit", undefined];

const FENCED_COMMAND = /```(?:bash|mswea_bash_command)[ \t]*\n(.*?)\n```/gs;

/** Version 2 records the command it parsed. Version 1 ran a reply's only fenced block. */
function callInText(message: Json): Entry {
  const text = textOf(message.content);
  const parsed = items(fields(message.extra).actions).map((action) => fields(action).command);
  const commands =
    parsed.length > 0 ? parsed : [...text.matchAll(FENCED_COMMAND)].map(([, code]) => code);
  if (commands.length !== 1)
    return { kind: "call", name: INVALID_TOOL, args: { text }, inText: true };
  return { kind: "call", name: "bash", args: { command: commands[0] }, inText: true };
}

function* entriesOf(messages: Json[]): Iterable<Entry> {
  const read = createMessageReader();
  let awaitsShell = false;
  for (const message of messages) {
    // A reply that could not be parsed is not kept; only the complaint about it is.
    const isComplaint = fields(message.extra).interrupt_type === "FormatError";
    if (isComplaint && !awaitsShell) yield callInText({});
    if (message.role === "user" && (awaitsShell || isComplaint)) {
      yield withExitCode({ kind: "result", output: textOf(message.content) });
      awaitsShell = false;
      continue;
    }
    const entries = (message.object === "response" ? items(message.output) : [message]).flatMap(
      read,
    );
    yield* entries.map(withExitCode);
    awaitsShell = message.role === "assistant" && !entries.some(({ kind }) => kind === "call");
    if (awaitsShell) yield callInText(message);
  }
}

export const miniSweAgent: Format = {
  matches: (record) =>
    string(record.trajectory_format).startsWith("mini-swe-agent") ||
    (Array.isArray(record.messages) && "exit_status" in fields(record.info)),
  createReader: (output) => ({
    add(record) {
      const info = { kind: "agent", format: "mini-swe-agent", ...identity(record) } as const;
      const messages = items(record.messages).map(fields);
      checkRoles(
        output,
        messages.map(({ role }) => role),
        ROLES,
      );
      addRun(output, info, entriesOf(messages));
    },
  }),
};
