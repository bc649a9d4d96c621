/** Gemini CLI chats: one JSON document, or a header and then a message a line. */
import { basename, dirname, resolve } from "node:path";
import { textEntries, textOf, userEntries } from "../../conversation/history.js";
import { describe } from "../../core/errors.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import type { Entry, Format, Recorder, RunSink } from "../format.js";
import { withExitCode } from "../shell.js";

function resultEntry(call: Json): Entry[] {
  const [part] = [call.result ?? []].flat();
  if (part === undefined) return [];
  const response = fields(fields(fields(part).functionResponse).response);
  const output = response.output ?? response.error ?? call.result;
  const isError = call.status === "error" || "error" in response;
  return [withExitCode({ kind: "result", id: idOf(call.id), output, isError })];
}

function messageEntries(message: Json): Entry[] {
  const text = textOf(message.content);
  if (message.type === "user") return text ? userEntries(message.content) : [];
  if (message.type !== "gemini") return [];
  const thoughts = items(message.thoughts).map((thought) => string(fields(thought).description));
  const calls = items(message.toolCalls).map(fields);
  const round = idOf(message.id);
  return [
    { kind: "pass" },
    ...textEntries("reasoning", thoughts.join("\n")),
    ...textEntries("text", text),
    ...calls.map(
      ({ id, name, args }): Entry => ({
        kind: "call",
        id: idOf(id),
        name: string(name),
        args,
        round,
      }),
    ),
    ...calls.flatMap(resultEntry),
  ];
}

/** A sub-agent's chat lies in a folder that is named after its parent's session. */
function openSession(output: RunSink, header: Json): Recorder {
  const id = idOf(header.sessionId);
  if (id) output.include(id);
  const folder = basename(dirname(resolve(output.file)));
  const parentKey = header.kind === "subagent" ? `gemini-cli:${folder}` : undefined;
  return output.open({
    kind: "agent",
    format: "gemini-cli",
    id,
    key: id && `gemini-cli:${id}`,
    parentKey,
  });
}

const MESSAGE_TYPES = new Set<unknown>(["user", "gemini", "info", "warning", "error"]);

const isHeader = (record: Json): boolean => "sessionId" in record && "projectHash" in record;

export const geminiCli: Format = {
  matches: (record) => isHeader(record) || (record.type === "gemini" && "content" in record),
  accepts: (record) =>
    "content" in record || Object.keys(record).some((key) => key.startsWith("$")),
  createReader(output) {
    let run: Recorder | undefined;
    // A message is written again each time it grows, so it is held until another follows.
    let held: Json = {};
    const hold = (message: Json) => {
      if (message.id === undefined || message.id !== held.id) run?.add(messageEntries(held));
      held = message;
    };
    const addMessage = (message: Json) => {
      if (MESSAGE_TYPES.has(message.type)) hold(message);
      else output.problem(`skipped a message of the unknown type ${describe(message.type)}`);
    };
    return {
      add(record) {
        if (!run || isHeader(record)) {
          hold({});
          run?.end();
          run = openSession(output, record);
        }
        for (const message of items(record.messages)) addMessage(fields(message));
        if ("type" in record) addMessage(record);
      },
      end: () => hold({}),
    };
  },
};
