/** What is done with a request before it is sent: its history is checked, and it asks for a stream. */
import type { HistoryEntry } from "../conversation/history.js";
import type { Options } from "../core/options.js";
import type { Finding } from "../core/verdict.js";
import type { ModelRequest, PlacedAdvice, RequestText } from "../protocols/model-request.js";
import { checkHistory } from "./check.js";

export const AGENT_MODES = ["observe", "enforce", "off"] as const;

export interface RequestRules {
  agentRules: (typeof AGENT_MODES)[number];
  /** Passes requests that are not streamed as they are, unguarded. */
  streamedOnly: boolean;
}

interface Ruling {
  findings: Finding[];
  /** What the agent rules read. */
  turn?: HistoryEntry[];
  /** The client is to be answered with this, and no model called. */
  halt?: Finding;
  advice?: PlacedAdvice[];
  /** Why the agent rules could not run. */
  failure?: unknown;
}

export interface RequestPlan extends Omit<Ruling, "advice"> {
  /** Whether `rewritten` asks for a stream that the client did not ask for. */
  assembling: boolean;
  rewritten?: RequestText;
}

async function applyAgentRules(
  request: ModelRequest,
  options: Options,
  agentRules: RequestRules["agentRules"],
): Promise<Ruling> {
  if (agentRules === "off") return { findings: [] };
  const enforced = agentRules === "enforce" && options.mode !== "observe";
  const check = await checkHistory(request.history(), options);
  const halt = enforced ? check.halt : undefined;
  // An enforced halt is news each time, because each time it refuses a request.
  const news = halt
    ? [...check.findings.filter(({ action }) => action !== halt.action), halt]
    : check.findings;
  return {
    findings: news.map((finding) => ({ ...finding, enforced })),
    turn: check.turn,
    halt,
    advice: enforced ? check.advice : undefined,
  };
}

export async function planRequest(
  request: ModelRequest,
  options: Options,
  { agentRules, streamedOnly }: RequestRules,
): Promise<RequestPlan> {
  const { advice, ...ruling } = await applyAgentRules(request, options, agentRules).catch(
    (failure): Ruling => ({ findings: [], failure }),
  );
  const assembling = !streamedOnly && request.canAssemble;
  const rewritten = ruling.halt ? undefined : request.rewrite({ stream: assembling, advice });
  return { ...ruling, assembling, rewritten };
}
