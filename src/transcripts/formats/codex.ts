/** Codex rollouts: OpenAI Responses items, among events that repeat them for the screen. */
import { createHistoryReader } from "../../conversation/history.js";
import { fields, idOf, type Json, parseJson, string } from "../../json/read.js";
import { responses } from "../../protocols/responses/index.js";
import type { Entry, Format, Recorder, RunInfo } from "../format.js";
import { exitCodeOf, withExitCode } from "../shell.js";

const TYPES = new Set<unknown>([
  "session_meta",
  "response_item",
  "event_msg",
  "turn_context",
  "compacted",
]);

/** Codex wraps in such a tag whatever it writes in the user's role, and keeps adding new ones. */
const NOTE_TAG = /^\s*<[a-z]+_[a-z_]+>/;

function describeSession(meta: Json): RunInfo {
  const id = idOf(meta.id);
  const spawn = fields(fields(fields(meta.source).subagent).thread_spawn);
  const parent = idOf(spawn.parent_thread_id);
  const keyOf = (thread?: string) => thread && `codex:${thread}`;
  return { kind: "agent", format: "codex", id, key: keyOf(id), parentKey: keyOf(parent) };
}

/** Some tools answer with JSON text that holds the output beside its exit code and duration. */
function unwrap(entry: Entry): Entry {
  if (entry.kind === "user" && NOTE_TAG.test(entry.text)) return { ...entry, kind: "note" };
  if (entry.kind !== "result") return entry;
  const text = string(entry.output);
  const { output, metadata } = fields(text.startsWith('{"output":') && parseJson(text));
  if (!metadata) return withExitCode(entry);
  return { ...entry, output, exitCode: exitCodeOf(fields(metadata).exit_code) };
}

export const codex: Format = {
  matches: (record) => TYPES.has(record.type) && "payload" in record,
  accepts: (record) => "type" in record && "payload" in record,
  createReader(output) {
    const read = createHistoryReader(responses);
    let run: Recorder | undefined;
    return {
      add({ type, payload }) {
        run ??= output.open(describeSession(type === "session_meta" ? fields(payload) : {}));
        if (type === "compacted") run.add([{ kind: "compacted" }]);
        if (type !== "response_item") return;
        run.add(read(payload).map(unwrap));
      },
    };
  },
};
