/** OpenHands events: the `action` and `observation` of the application, and the SDK's `kind`. */

import { outputOf, textEntries, textOf, userEntries } from "../../conversation/history.js";
import { fields, idOf, items, type Json, string, without } from "../../json/read.js";
import { callsOf, readCall } from "../../protocols/chat/history.js";
import { addRun, type Entry, type Format, GO_ON, identity, type Recorder } from "../format.js";
import { exitCodeOf } from "../shell.js";
import { createAcpReader } from "./acp.js";

const SOURCES = new Set<unknown>(["agent", "user", "environment", "hook"]);

/** The agent's actions that run no tool. */
const NOT_CALLS = new Set<unknown>(["system", "recall", "null", "change_agent_state"]);

function spoken(source: unknown, text: string): Entry[] {
  if (source === "agent") return [...textEntries("text", text), { kind: "pass" }];
  return source === "user" ? userEntries(text) : [{ kind: "note", text }];
}

/** Prefers the call as the model made it, since an action's own `args` may leave out its content. */
function actionCall(event: Json): Entry {
  const metadata = fields(event.tool_call_metadata);
  const response = fields(metadata.model_response);
  const made = items(response.choices)
    .flatMap((choice) => callsOf(fields(fields(choice).message)))
    .find((call) => fields(call).id === metadata.tool_call_id);
  const call = made
    ? readCall(made)
    : { name: string(event.action), args: without(event.args, "thought") };
  return { kind: "call", id: idOf(event.id), ...call, round: idOf(response.id) };
}

function applicationEntries(event: Json): Entry[] {
  const args = fields(event.args);
  if (event.action === "condensation") return [{ kind: "compacted" }];
  if (event.action === "message") {
    const goesOn = event.source === "agent" && args.wait_for_response === false;
    return [...spoken(event.source, string(args.content)), ...(goesOn ? [GO_ON] : [])];
  }
  if (event.action) {
    const isCall = event.source === "agent" && !NOT_CALLS.has(event.action);
    return isCall ? [...textEntries("text", args.thought), actionCall(event)] : [];
  }
  const id = idOf(event.cause);
  if (id === undefined || event.observation === "null") return [];
  const extras = fields(event.extras);
  const exitCode = exitCodeOf(fields(extras.metadata).exit_code ?? extras.exit_code);
  const isError = event.observation === "error" || event.observation === "user_rejected";
  return [{ kind: "result", id, output: event.content, isError, exitCode }];
}

function sdkEntries(event: Json): Entry[] {
  const id = idOf(event.tool_call_id);
  const observation = fields(event.observation);
  switch (event.kind) {
    case "MessageEvent":
      return spoken(event.source, textOf(fields(event.llm_message).content));
    case "ActionEvent": {
      const args = event.action ?? fields(event.tool_call).arguments;
      return [
        ...textEntries("reasoning", event.reasoning_content),
        ...textEntries("text", textOf(event.thought)),
        {
          kind: "call",
          id,
          name: string(event.tool_name),
          args,
          round: idOf(event.llm_response_id),
        },
      ];
    }
    case "ObservationEvent": {
      const output = outputOf(observation.content ?? observation.output);
      const isError = observation.is_error === true;
      return [{ kind: "result", id, output, isError, exitCode: exitCodeOf(observation.exit_code) }];
    }
    case "AgentErrorEvent":
      return [{ kind: "result", id, output: event.error, isError: true }];
    case "UserRejectObservation":
      return [{ kind: "result", id, output: event.rejection_reason, isError: true }];
    case "Condensation":
      return [{ kind: "compacted" }];
    default:
      return [];
  }
}

const isSdkEvent = (event: Json): boolean =>
  /Event$|^Condensation|^UserRejectObservation$/.test(string(event.kind));

const isEvent = (event: Json): boolean =>
  SOURCES.has(event.source) &&
  (isSdkEvent(event) || (event.action ? "args" in event : "extras" in event));

function createEventReader(): (event: Json) => Entry[] {
  const readAcp = createAcpReader();
  return (event) => {
    if (event.kind === "ACPToolCallEvent") return readAcp(event);
    return isSdkEvent(event) ? sdkEntries(event) : applicationEntries(event);
  };
}

/** An evaluation keeps a whole run in a record, at first as pairs of an action and its observation. */
const eventsIn = (record: Json): Json[] =>
  items(record.history ?? record.events ?? record.items)
    .flat()
    .map(fields)
    .filter(isEvent);

export const openHands: Format = {
  matches: (record) => isEvent(record) || eventsIn(record).length > 0,
  createReader(output) {
    const info = { kind: "agent", format: "openhands" } as const;
    const read = createEventReader();
    let run: Recorder | undefined;
    return {
      add(record) {
        if (!isEvent(record)) {
          const entries = eventsIn(record).flatMap(createEventReader());
          return addRun(output, { ...info, ...identity(record) }, entries);
        }
        run ??= output.open(info);
        run.add(read(record));
      },
    };
  },
};
