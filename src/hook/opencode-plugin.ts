/** The hook inside opencode's own process: passes its events on, and carries out each answer. */
import type { HookAnswer } from "../clients/client.js";
import { forPerson } from "../clients/events.js";
import type { Json } from "../json/read.js";

/** As much of opencode's plugin interface as is used. */
export interface PluginContext {
  directory: string;
  client: {
    session: { abort(request: { path: { id: string } }): Promise<unknown> };
    tui: { showToast(request: { body: { message: string; variant: string } }): Promise<unknown> };
  };
}

interface PluginCall {
  sessionID: string;
  callID: string;
  tool: string;
}

interface ToolOutput {
  output?: string;
  content?: Json[];
}

interface PluginPart extends Partial<PluginCall> {
  text?: string;
  synthetic?: boolean;
  state?: { input: unknown; error?: string };
}

interface PluginMessage {
  info: { sessionID: string };
  parts: PluginPart[];
}

const callFields = ({ callID, tool }: Partial<PluginCall>, args: unknown): Json => ({
  tool_use_id: callID,
  tool_name: tool,
  tool_input: args,
});

function addFeedback(result: ToolOutput, text: string): void {
  if (result.content) result.content.push({ type: "text", text });
  else result.output += `\n\n${text}`;
}

export function createPlugin(
  { client, directory }: PluginContext,
  hook: (input: Json) => Promise<HookAnswer>,
) {
  /** By session, the ids of the calls in its latest round. */
  const rounds = new Map<string, Set<string | undefined>>();
  /** The halted sessions whose person has been shown why. */
  const explained = new Set<string>();

  const abort = (id: string) => client.session.abort({ path: { id } });

  async function ask(eventName: string, session: string, input: Json = {}): Promise<HookAnswer> {
    const common = { hook_event_name: eventName, session_id: session, cwd: directory };
    const answer = await hook({ ...common, ...input });
    const message = forPerson(answer);
    // There is no screen to show it on under `opencode run`.
    if (message) client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
    return answer;
  }

  /**
   * What a tool throws is shown to the person, and stays in the history for the model. An abort
   * would put "Aborted" in its place, so that waits for the next pass, or for another call.
   */
  async function enforce(session: string, { halt, refuse, message, feedback }: HookAnswer) {
    if (halt && explained.has(session)) await abort(session);
    if (halt) explained.add(session);
    if (halt || refuse) throw new Error(message ?? feedback);
  }

  return {
    async "chat.message"({ sessionID }: { sessionID: string }, { parts }: { parts: PluginPart[] }) {
      explained.delete(sessionID);
      const spoken = parts.filter(({ synthetic }) => !synthetic);
      const prompt = spoken.map(({ text }) => text).join("\n");
      if (spoken.length > 0) await ask("chat.message", sessionID, { prompt });
    },

    async "tool.execute.before"(call: PluginCall, { args }: { args: unknown }) {
      const { sessionID, callID } = call;
      rounds.set(sessionID, (rounds.get(sessionID) ?? new Set()).add(callID));
      await enforce(sessionID, await ask("tool.execute.before", sessionID, callFields(call, args)));
    },

    async "tool.execute.after"(call: PluginCall & { args: unknown }, result?: ToolOutput) {
      const input = { ...callFields(call, call.args), tool_response: result };
      const answer = await ask("tool.execute.after", call.sessionID, input);
      await enforce(call.sessionID, answer);
      if (answer.feedback && result) addFeedback(result, answer.feedback);
    },

    /** Runs before each pass, and on the older messages before they are compacted. */
    async "experimental.chat.messages.transform"(
      _: unknown,
      output: { messages: PluginMessage[] },
    ) {
      const last = output.messages.at(-1);
      if (!last) return;
      const session = last.info.sessionID;
      if (explained.delete(session)) await abort(session);
      const calls = last.parts.filter(({ callID }) => rounds.get(session)?.has(callID));
      if (calls.length === 0) return;
      rounds.delete(session);
      const failed = calls.filter(({ state }) => state?.error !== undefined);
      const failures = failed.map((part) => ({
        ...callFields(part, part.state?.input),
        error: part.state?.error,
      }));
      // A halt found here is left to the next call, whose error is where the person can read why.
      const { feedback } = await ask("experimental.chat.messages.transform", session, { failures });
      const state = failed.at(-1)?.state;
      if (feedback && state) state.error += `\n\n${feedback}`;
    },

    async event({ event }: { event: { type: string; properties: { sessionID: string } } }) {
      if (event.type === "session.compacted") await ask(event.type, event.properties.sessionID);
    },
  };
}
