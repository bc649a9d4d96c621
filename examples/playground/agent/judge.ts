import {
  type AgentGuard,
  createAgentGuard,
  type Finding,
  type Options,
  type Verdict,
} from "loopbrake";
import type { Call, Entry } from "./steps.js";

export interface Judged {
  entry: Entry;
  /** Absent for a user's message or a milestone, which are not steps. */
  step?: number;
  /** A step after a halt is saved: it would not have been taken. */
  outcome?: "progress" | "nothing new" | "saved";
  finding?: Finding;
}

/** As a harness would, it runs no call that the guard refuses. */
function takeCall(
  agent: AgentGuard,
  { tool, args, round, result, isError, exitCode }: Call,
): Verdict {
  const call = { name: tool, args, round };
  const before = agent.beforeTool(call);
  if (before.action !== "continue") return before;
  return agent.afterTool(call, { output: result, isError, exitCode });
}

/** What one agent guard makes of each entry of a run. */
export async function judge(
  entries: Entry[],
  request: string,
  options: Options,
): Promise<Judged[]> {
  const agent = await createAgentGuard(options);
  const progress = () => agent.report().counters.newStates;
  agent.userMessage(request);
  let steps = 0;
  return entries.map((entry): Judged => {
    if ("user" in entry || "milestone" in entry) {
      if ("user" in entry) agent.userMessage(entry.user);
      else agent.milestone(entry.milestone);
      return { entry };
    }
    const step = ++steps;
    if (agent.halted) return { entry, step, outcome: "saved" };
    const before = progress();
    const verdict = "reply" in entry ? agent.afterReply(entry.reply) : takeCall(agent, entry);
    const outcome = progress() > before ? "progress" : "nothing new";
    return { entry, step, outcome, ...(verdict.action !== "continue" && { finding: verdict }) };
  });
}
