/** Claude Code's session files, and its `stream-json` output: one Anthropic message part a line. */

import { fields, idOf, type Json, string } from "../../json/read.js";
import { anthropic } from "../../protocols/anthropic/index.js";
import { endingOf } from "../ending.js";
import type { Entry, Format, Recorder, RunInfo, RunSink } from "../format.js";
import { withExitCode } from "../shell.js";

interface Agent {
  info: RunInfo;
  run: Recorder;
  /** The reply whose parts are being read. */
  messageId?: string;
}

const sessionOf = (record: Json): string => string(record.sessionId ?? record.session_id);

/** `undefined` for the main agent. Sidechains had no id of their own before version 2. */
const childOf = (record: Json): string | undefined =>
  record.isSidechain ? (idOf(record.agentId) ?? "sidechain") : idOf(record.parent_tool_use_id);

function openAgent(output: RunSink, session: string, child: string | undefined): Agent {
  const key = `claude-code:${session}`;
  const names = child
    ? { id: child, key: `${key}/${child}`, parentKey: key }
    : { id: session, key };
  const info: RunInfo = { kind: "agent", format: "claude-code", ...names };
  if (!child) output.include(`${session}/subagents`);
  return { info, run: output.open(info) };
}

function* entriesOf(record: Json, agent: Agent): Iterable<Entry> {
  const message = fields(record.message);
  if (record.subtype === "compact_boundary") yield { kind: "compacted" };
  // An error from the API is shown as a reply, though no model wrote it.
  if (record.isCompactSummary || message.model === "<synthetic>") return;
  if (record.type === "assistant") {
    const id = idOf(message.id ?? record.uuid);
    if (id !== agent.messageId) yield { kind: "pass" };
    agent.messageId = id;
    agent.info.ending = endingOf(message);
  }
  for (const entry of anthropic.entries(message)) {
    if (entry.kind === "call") yield { ...entry, round: agent.messageId };
    else if (entry.kind !== "user") yield withExitCode(entry);
    else yield record.isMeta ? { ...entry, kind: "note" } : entry;
  }
}

const isTurn = ({ type }: Json): boolean => type === "user" || type === "assistant";

/** A session that was opened and closed again holds only these. */
const BOOKKEEPING = new Set<unknown>(["summary", "file-history-snapshot", "queue-operation"]);

export const claudeCode: Format = {
  matches: (record) =>
    (isTurn(record) && "role" in fields(record.message)) ||
    (BOOKKEEPING.has(record.type) &&
      ["leafUuid", "messageId", "sessionId"].some((id) => id in record)),
  accepts: (record) => typeof record.type === "string" && !isTurn(record),
  createReader(output) {
    const agents = new Map<string | undefined, Agent>();
    return {
      add(record) {
        if (!isTurn(record) && record.subtype !== "compact_boundary") return;
        const child = childOf(record);
        const name = `${sessionOf(record)}/${child ?? ""}`;
        const agent = agents.get(name) ?? openAgent(output, sessionOf(record), child);
        agents.set(name, agent);
        agent.run.add(entriesOf(record, agent));
      },
    };
  },
};
