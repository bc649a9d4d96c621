/** One call of the hook, from a client's input to the output for it. */
import { readFileSync } from "node:fs";
import { loadHash } from "../agent/fingerprint.js";
import type { Client, HookAnswer, HookEvent } from "../clients/client.js";
import { CLIENTS } from "../clients/index.js";
import { markFeedback } from "../conversation/feedback.js";
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import { clearOld } from "../files/folders.js";
import { fields, idOf, type Json, string } from "../json/read.js";
import { reason } from "../transcripts/errors.js";
import { judge } from "./judge.js";
import { changeFile } from "./locked-file.js";
import { addToLog, entryOf } from "./log.js";
import { isNews } from "./problems.js";
import { Conversation, conversationsFolder, type Origin, stateFile } from "./state.js";
import { targetsFrom } from "./targets.js";

export interface HookSettings {
  options: Options;
  origin: Origin;
}

interface JudgedEvent {
  answer: HookAnswer;
  findings: Finding[];
  /** Whether there was no state to go on from, and why. */
  fresh?: "new" | "damaged";
}

async function judgeFrom(
  text: string | undefined,
  settings: HookSettings,
  agentId: string,
  event: HookEvent,
): Promise<[string, JudgedEvent]> {
  const findings: Finding[] = [];
  const options = { ...settings.options, onFinding: (found: Finding) => findings.push(found) };
  const restored = text === undefined ? undefined : await Conversation.restore(text, options);
  const conversation = restored ?? (await Conversation.begin(options));
  const answer = judge(...conversation.agent(agentId), event, findings);
  const fresh = text === undefined ? "new" : "damaged";
  const judged: JudgedEvent = { answer, findings, fresh: restored ? undefined : fresh };
  return [conversation.save(settings.origin), judged];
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
  owner: Client,
  sender: Client,
  input: Readonly<Json>,
  event: HookEvent,
  settings: HookSettings,
): Promise<HookAnswer> {
  const { options, origin } = settings;
  const file = stateFile(owner.name, [input.session_id, origin.user]);
  const agentId = idOf(input.agent_id) ?? "";
  const { answer, findings, fresh } = await changeFile(file, (text) =>
    judgeFrom(text, settings, agentId, event),
  ).catch((cause) => {
    throw new Error(`cannot keep its state in ${file}: ${reason(cause)}`, { cause });
  });
  const place = { client: sender.name, project: origin.project };
  const entries = findings.map((found) =>
    entryOf(found, place, options.redact ? undefined : event),
  );
  // The answer matters more than the record of it.
  if (entries.length > 0) await addToLog(entries).catch(() => {});
  if (fresh === "new" || event.kind === "user") clearOld(conversationsFolder());
  if (fresh !== "damaged") return answer;
  return { message: markFeedback(`${file} was damaged, so counting starts again.`), ...answer };
}

const hasOwnHook = (client: Client, folder: string): boolean =>
  targetsFrom(client, folder).some(({ file }) =>
    readFileSync(file, "utf8").includes(` hook ${client.name}`),
  );

/**
 * Runs the hook that was installed for `owner`. `readSettings` gets the folder that the agent began in.
 *
 * Never throws, and holds the client up only for a finding. Any fault, in the settings too, lets
 * the event pass, and gives a `problem` the first time that it is met in a conversation.
 */
export async function callHook(
  owner: Client,
  given: unknown,
  readSettings: (folder: string) => HookSettings,
): Promise<{ output: Json | Json[]; problem?: string }> {
  const sender =
    CLIENTS.find(({ guest }) => guest?.host === owner.name && guest.sent(fields(given))) ?? owner;
  const input = sender.normalize?.(fields(given)) ?? fields(given);
  const eventName = string(input.hook_event_name);
  let event: HookEvent | undefined;
  try {
    await loadHash();
    // Most clients set Claude Code's variable, and their `cwd` follows the agent about.
    const folder = process.env.CLAUDE_PROJECT_DIR || string(input.cwd) || ".";
    event = sender !== owner && hasOwnHook(sender, folder) ? undefined : eventOf(sender, input);
    const answer = event && (await answerEvent(owner, sender, input, event, readSettings(folder)));
    return { output: sender.output(answer ?? {}, eventName) };
  } catch (error) {
    const problem = markFeedback(`Not guarding: ${reason(error)}`);
    // With nowhere to record that it was said, it is said once a turn.
    if (!(isNews(string(input.session_id), problem) ?? event?.kind === "user"))
      return { output: {} };
    return { output: sender.output({ message: problem }, eventName), problem };
  }
}
