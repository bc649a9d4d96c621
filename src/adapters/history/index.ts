/** `loopbrake/history`: the agent guard for a server that keeps nothing between requests. */
import { describe } from "../../core/errors.js";
import type { Options } from "../../core/options.js";
import { CONTINUE, type Finding, stronger, type Verdict } from "../../core/verdict.js";
import { ANY_FORMAT, formatOf } from "../../history/formats/index.js";
import { checkReplayable, replayedRun } from "../shared/agent-loop.js";
import { isAgentGuard } from "../shared/pass.js";

/**
 * The verdict that a guard which had followed the conversation would give on its latest round or
 * reply, or the halt that has ended its turn. It reads the messages of OpenAI chat and Responses,
 * Anthropic, Gemini, Ollama, the AI SDK, LangChain and the OpenAI Agents SDK.
 */
export async function checkMessages(
  messages: readonly unknown[],
  options?: Options,
): Promise<Verdict> {
  if (!Array.isArray(messages)) {
    throw new TypeError(`checkMessages takes a list of messages, not ${describe(messages)}`);
  }
  const unknown = messages.findIndex((message) => !formatOf(message));
  if (unknown >= 0) throw new TypeError(`checkMessages knows no format for messages[${unknown}]`);
  if (isAgentGuard(options)) throw new TypeError("checkMessages takes options, not a guard");
  checkReplayable(options);
  const { agent, findings } = await replayedRun(ANY_FORMAT, messages, options);
  return agent.halted ?? findings.reduce<Finding | undefined>(stronger, undefined) ?? CONTINUE;
}
