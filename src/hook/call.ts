/** One call of the hook, from a client's input to the output for it. */
import { loadHash } from "../agent/fingerprint.js";
import type { Answer, Client, HookEvent } from "../clients/client.js";
import { markFeedback } from "../conversation/feedback.js";
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import { fields, idOf, type Json, string } from "../json/read.js";
import { reason } from "../transcripts/errors.js";
import { clearOld } from "./files.js";
import { answerTo, take } from "./judge.js";
import { changeFile } from "./locked-file.js";
import { isNews } from "./problems.js";
import { Conversation, conversationsFolder, stateFile } from "./state.js";

export interface HookSettings {
  options: Options;
  /** Installed for the user. It keeps its own state, or a project's hook would count steps twice. */
  user: boolean;
}

interface Judged {
  answer: Answer;
  /** Whether there was no state to go on from, and why. */
  fresh?: "new" | "damaged";
}

async function judge(
  text: string | undefined,
  given: Options,
  agentId: string,
  event: HookEvent,
): Promise<[string, Judged]> {
  const findings: Finding[] = [];
  const options = { ...given, onFinding: (finding: Finding) => findings.push(finding) };
  const restored = text === undefined ? undefined : await Conversation.restore(text, options);
  const conversation = restored ?? (await Conversation.begin(options));
  const [agent, rounds] = conversation.agent(agentId);
  const refuse = take(agent, rounds, event);
  const answer = answerTo(event, { refuse, halted: agent.halted, findings });
  const fresh = text === undefined ? "new" : "damaged";
  return [conversation.save(), restored ? { answer } : { answer, fresh }];
}

function eventOf(client: Client, input: Readonly<Json>): HookEvent | undefined {
  const name = input.hook_event_name;
  if (typeof name !== "string" || !idOf(input.session_id)) {
    throw new Error(
      "the hook's input is not a JSON object with a hook_event_name and a session_id",
    );
  }
  return Object.hasOwn(client.events, name) ? client.events[name]?.(input) : undefined;
}

async function answerEvent(
  client: Client,
  input: Readonly<Json>,
  event: HookEvent,
  { options, user }: HookSettings,
): Promise<Answer> {
  const file = stateFile(client.name, [input.session_id, user]);
  const agentId = idOf(input.agent_id) ?? "";
  const { answer, fresh } = await changeFile(file, (text) =>
    judge(text, options, agentId, event),
  ).catch((cause) => {
    throw new Error(`cannot keep its state in ${file}: ${reason(cause)}`, { cause });
  });
  if (fresh === "new" || event.kind === "user") clearOld(conversationsFolder());
  if (fresh !== "damaged") return answer;
  return { message: markFeedback(`${file} was damaged, so counting starts again.`), ...answer };
}

/**
 * Never throws, and holds the client up only for a finding. Any fault, in the settings too, lets
 * the event pass, and gives a `problem` the first time that it is met in a conversation.
 */
export async function callHook(
  client: Client,
  given: unknown,
  readSettings: () => HookSettings,
): Promise<{ output: Json; problem?: string }> {
  const input = fields(given);
  const eventName = string(input.hook_event_name);
  let event: HookEvent | undefined;
  try {
    await loadHash();
    event = eventOf(client, input);
    const answer = event ? await answerEvent(client, input, event, readSettings()) : {};
    return { output: client.output(answer, eventName) };
  } catch (error) {
    const problem = markFeedback(`Not guarding: ${reason(error)}`);
    // With nowhere to record that it was said, it is said once a turn.
    if (!(isNews(string(input.session_id), problem) ?? event?.kind === "user"))
      return { output: {} };
    return { output: client.output({ message: problem }, eventName), problem };
  }
}
