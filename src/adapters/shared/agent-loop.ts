/** What the adapters for a framework's tool loop have in common. */
import type { AgentGuard } from "../../agent/guard.js";
import { markFeedback } from "../../conversation/feedback.js";
import { type MessageFormat, readHistory } from "../../conversation/history.js";
import { badOption } from "../../core/checks.js";
import type { Options } from "../../core/options.js";
import type { Finding } from "../../core/verdict.js";
import { exchanges, guardAfter } from "../../history/check.js";
import { Replay } from "../../history/replay.js";
import { checkGuarding, type Guarding, isAgentGuard } from "./pass.js";

/** Enough messages to hold a reply and the notes that follow it. */
const LATEST_MESSAGES = 32;

/** A guard, and what it has just found that the model has yet to hear of. */
export interface GuardedRun {
  agent: AgentGuard;
  findings: Finding[];
}

/** As `checkGuarding`, where options make a guard that replays the messages. */
export function checkReplayable(guarding: Guarding): void {
  checkGuarding(guarding);
  if (isAgentGuard(guarding) || guarding?.restore === undefined) return;
  throw badOption("restore", "unset, since the messages are replayed", guarding.restore);
}

/** Makes a guard for one run, which has seen the conversation so far as a long-lived one would. */
export async function replayedRun(
  format: MessageFormat,
  messages: readonly unknown[],
  options: Options = {},
): Promise<GuardedRun> {
  const { agent, check } = await guardAfter(readHistory(format, messages), options);
  const enforced = agent.mode === "enforce";
  for (const finding of check.findings) options.onFinding?.({ ...finding, enforced });
  return { agent, findings: enforced ? check.findings : [] };
}

/** Tells a guard what followed the latest pass: a person's message, or a harness's "go on". */
export function catchUp(
  agent: AgentGuard,
  format: MessageFormat,
  messages: readonly unknown[],
): Finding[] {
  const history = readHistory(format, messages.slice(-LATEST_MESSAGES));
  const [, latest = []] = exchanges(history).at(-1) ?? [];
  if (latest.some(({ kind }) => kind === "call")) return [];
  const replay = new Replay(agent);
  return latest.flatMap((entry) => replay.push(entry) ?? []);
}

export async function beginRun(
  guarding: Guarding,
  format: MessageFormat,
  messages: readonly unknown[],
): Promise<GuardedRun> {
  if (!isAgentGuard(guarding)) return replayedRun(format, messages, guarding);
  return { agent: guarding, findings: catchUp(guarding, format, messages) };
}

/** Named for the steps before it, so that it is new to the guard in whatever process that lives. */
export const nextRound = (agent: AgentGuard): string => `after ${agent.report().counters.steps}`;

/** One message for a round's feedback, in which parallel calls may have drawn the same. */
export const feedbackText = (findings: readonly Pick<Finding, "feedback">[]): string =>
  markFeedback([...new Set(findings.map(({ feedback }) => feedback))].join("\n\n"));
