/** Takes one of a client's events through the agent guard, and words the answer. */
import type { AgentGuard } from "../agent/guard.js";
import type { HookAnswer, HookCall, HookEvent, HookStep } from "../clients/client.js";
import { stopNotice } from "../clients/ending.js";
import { markFeedback } from "../conversation/feedback.js";
import { type Action, type Finding, stronger } from "../core/verdict.js";
import type { Rounds } from "./rounds.js";

const SILENT_FAILURE = { output: "The call failed.", isError: true };

const REMEDY = "If that call is meant to repeat, run: npx loopbrake hook allow";

const WOULD_HAVE: Record<Action, string> = {
  warn: "warned the model",
  block: "blocked a call",
  replan: "told the model to plan again",
  ask: "halted the turn",
  stop: "halted the turn",
};

/** Gives whether the call may run. */
function takeCall(agent: AgentGuard, rounds: Rounds, call: HookCall): boolean {
  const earlier = call.failsSilently && rounds.unanswered(call);
  if (earlier) takeResult(agent, rounds, { call: earlier, result: SILENT_FAILURE });
  const { action } = agent.beforeTool({ ...call, round: rounds.begin(call) });
  if (action !== "continue") rounds.refuse(call);
  return action === "continue";
}

function takeResult(agent: AgentGuard, rounds: Rounds, { call, result }: HookStep): void {
  agent.afterTool({ ...call, round: rounds.finish(call) }, result);
}

function takeRound(agent: AgentGuard, rounds: Rounds, steps: HookStep[], over: boolean): void {
  if (over) rounds.trustReports();
  for (const { call } of steps) if (rounds.status(call) === "unseen") takeCall(agent, rounds, call);
  for (const step of steps)
    if (rounds.status(step.call) === "open") takeResult(agent, rounds, step);
  if (over) rounds.endRound();
}

/** Gives whether the event is a call that must not run. */
function take(agent: AgentGuard, rounds: Rounds, event: HookEvent): boolean {
  if (event.kind === "call") return !takeCall(agent, rounds, event.call);
  if (event.kind === "result") takeResult(agent, rounds, event);
  else if (event.kind === "round") takeRound(agent, rounds, event.steps, event.over);
  else if (event.kind === "user") agent.userMessage(event.text);
  else if (event.kind === "compaction") agent.compacted();
  else if (event.kind === "reply" && event.driven) agent.afterReply(event.text);
  else if (event.kind === "permission" && !agent.halted) rounds.notePermission();
  return false;
}

/** `findings` is the list to which the guard's `onFinding` adds. */
export function judge(
  agent: AgentGuard,
  rounds: Rounds,
  event: HookEvent,
  findings: readonly Finding[],
): HookAnswer {
  const afterRefusal = rounds.hasRefusal;
  const refuse = take(agent, rounds, event);
  const { halted } = agent;
  // An event may also draw late advice on the round before it.
  const finding = halted ?? findings.reduce<Finding | undefined>(stronger, undefined);
  if (!finding || event.kind === "compaction") return {};
  const { action, enforced, message } = finding;
  if (!enforced) return { message: markFeedback(`Would have ${WOULD_HAVE[action]}. ${message}`) };
  // Feedback on a last reply would send the model back to work.
  if (event.kind === "reply") return halted ? { halt: true, message: stopNotice(halted) } : {};
  const feedback = markFeedback(finding.feedback);
  if (!halted) return { refuse, feedback };
  // To refuse the call here would lose the one chance to end the turn.
  if (event.kind === "call" && event.call.asksPermission && rounds.expectPermission()) return {};
  return {
    refuse,
    feedback,
    halt: true,
    afterRefusal,
    message: stopNotice(halted),
    remedy: REMEDY,
  };
}
