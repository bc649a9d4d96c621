/** What the adapters for a framework's tool loop have in common. */
import type { AgentGuard } from "../agent/guard.js";
import { badOption } from "../core/checks.js";
import { markFeedback } from "../protocols/feedback.js";
import { userEntries } from "../protocols/history.js";
import { isAgentGuard } from "./pass.js";

export function checkAgent(agent: unknown): AgentGuard {
  if (isAgentGuard(agent)) return agent;
  throw badOption("the guard", "what `await createAgentGuard()` gives", agent);
}

/** Whether the content of a message in the user's role is a person's, and so starts a turn. */
export const isSpoken = (content: unknown): boolean => userEntries(content)[0]?.kind === "user";

/** One message for a round's feedback, in which parallel calls may have drawn the same. */
export const feedbackText = (feedback: string[]): string =>
  markFeedback([...new Set(feedback)].join("\n\n"));
