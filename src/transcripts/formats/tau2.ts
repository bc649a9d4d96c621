/** tau2-bench results: simulated conversations, in which the customer has tools too. */
import { textEntries } from "../../conversation/history.js";
import { fields, idOf, items, type Json, string } from "../../json/read.js";
import { addRun, checkRoles, type Entry, type Format, identity } from "../format.js";

const ROLES = ["system", "user", "assistant", "tool"];

/** The customer's calls are no steps of the agent's, which never sees them or their results. */
function messageEntries(message: Json, round: number): Entry[] {
  const { role, content, id } = message;
  if (role === "user") return content ? [{ kind: "user", text: string(content) }] : [];
  if (role === "assistant") {
    const calls = items(message.tool_calls).map(fields);
    return [
      ...textEntries("text", content),
      ...calls.map((call): Entry => {
        const name = string(call.name);
        return { kind: "call", id: idOf(call.id), name, args: call.arguments, round };
      }),
    ];
  }
  if (role !== "tool" || message.requestor === "user") return [];
  const results = items(message.tool_messages).map(fields);
  if (results.length > 0) return results.flatMap(messageEntries);
  const isError = typeof message.error === "boolean" ? message.error : undefined;
  return [{ kind: "result", id: idOf(id), output: content ?? "", isError }];
}

/** A voice simulation is kept as ticks of a fraction of a second, each with a few words at most. */
function messagesOfTicks(ticks: Json[]): Json[] {
  const messages: Json[] = [];
  const say = (role: string, chunk: unknown) => {
    const content = string(fields(chunk).content);
    const last = messages.at(-1);
    if (last?.role === role) last.content = string(last.content) + content;
    else if (content) messages.push({ role, content });
  };
  for (const { user_chunk, agent_chunk, agent_tool_calls, agent_tool_results } of ticks) {
    say("user", user_chunk);
    say("assistant", agent_chunk);
    if (items(agent_tool_calls).length > 0) {
      messages.push({ role: "assistant", tool_calls: agent_tool_calls });
    }
    for (const result of items(agent_tool_results)) messages.push(fields(result));
  }
  return messages;
}

function messagesOf({ messages, ticks }: Json): Json[] {
  const kept = items(messages).map(fields);
  return kept.length > 0 ? kept : messagesOfTicks(items(ticks).map(fields));
}

const hasConversation = ({ messages, ticks }: Json): boolean => Array.isArray(messages ?? ticks);

const isSimulation = (record: Json): boolean =>
  "termination_reason" in record && "task_id" in record && hasConversation(record);

const simulationsOf = (record: Json): Json[] =>
  isSimulation(record) ? [record] : items(record.simulations).map(fields).filter(hasConversation);

export const tau2: Format = {
  matches: (record) => simulationsOf(record).length > 0 || "agent_info" in fields(record.info),
  createReader: (output) => ({
    add(record) {
      const simulations = simulationsOf(record);
      // Large results are saved as a folder, with a file for each simulation.
      if (simulations.length === 0) output.include("simulations");
      for (const simulation of simulations) {
        const info = { kind: "agent", format: "tau2", ...identity(simulation) } as const;
        const messages = messagesOf(simulation);
        checkRoles(
          output,
          messages.map(({ role }) => role),
          ROLES,
        );
        addRun(output, info, messages.flatMap(messageEntries));
      }
    },
  }),
};
