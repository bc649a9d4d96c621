/** A program written against 0.1.0's guards. `tsc` checks it, and it is never run. */
import {
  type AgentGuard,
  type AgentReport,
  type AgentSnapshot,
  type AgentStream,
  type Channel,
  createAgentGuard,
  createStreamGuard,
  type ErrorCode,
  type Finding,
  LoopbrakeError,
  type Options,
  type StreamGuard,
  type ToolCall,
  type ToolResult,
  type ToolSettings,
  trimLoop,
  type Verdict,
} from "loopbrake";

declare const wasm: WebAssembly.Module;
declare const channel: "text" | "reasoning" | "tool-input";

const snapshot: AgentSnapshot = { version: 1, checksum: "", state: {} };
const byChannel = { text: 1, reasoning: 1, "tool-input": 1 };
const byCategory = { other: 1, mine: 1 };
const tool: ToolSettings = {
  category: ({ name }) => name,
  identity: ({ args }) => args,
  limits: { "identical-call": { stopCalls: 9 }, revert: false },
};
const options: Options = {
  ...({ version: 1, preset: "strict", mode: "observe", redact: true } as const),
  channel: channel satisfies Channel,
  wasm,
  restore: snapshot,
  onFinding: (finding: Finding) => console.log(finding),
  feedback: ({ action }) => (action === "warn" ? "Careful." : undefined),
  tools: { a: tool, b: () => tool, c: { category: "wait", identity: ["path"] } },
  rules: {
    period: {
      warnCopies: 2,
      stopCopies: byChannel,
      shortSpanBytes: { text: 1 },
      textSpanBytes: 1,
      notationSpanBytes: 1,
      dataSpanBytes: 1,
      dataCopies: 2,
      maxPeriodBytes: 1,
    },
    drift: {
      proseBytes: 1,
      notationBytes: 1,
      dataBytes: 1,
      templateProseBytes: 1,
      templateNotationBytes: 1,
      templateDataBytes: 1,
    },
    "duplicate-lines": { warnPercent: 1, minLineBytes: 1, minRecurringLines: 1 },
    "pass-budget": { maxBytes: byChannel },
    "identical-call": { warnCalls: 1, stopCalls: byCategory },
    "repeated-call": {
      windowCalls: 1,
      warnCalls: byCategory,
      blockCalls: byCategory,
      stopBlockedRounds: 1,
      recentCalls: 1,
      warnRepeats: 1,
      replanRepeats: 1,
      askRepeats: 1,
    },
    "category-streak": { warnCalls: byCategory, stopCalls: byCategory },
    "error-cluster": { warnFailures: 1, stopFailures: 1, similarPercent: 1, quietCalls: 1 },
    stagnation: {
      warnSteps: 1,
      replanSteps: 1,
      askSteps: 1,
      reliefSteps: 1,
      emptyPercent: 1,
      waitPercent: 1,
      graceSteps: 1,
    },
    revert: { warnReverts: 1, stopReverts: 1 },
    "turn-budget": { maxBytes: 1 },
    "repeated-stop": { stopPasses: 1 },
  },
};

const guard: StreamGuard = createStreamGuard(options);
guard satisfies Disposable & { bytes: number; finding: Finding | undefined; close(): void };
guard.mode = "enforce";
const verdict = guard.push(new Uint8Array());
if (verdict.action !== "continue") {
  verdict.evidence satisfies { channel: Channel; start: number; offset: number; sample?: string };
  trimLoop("", verdict) satisfies string;
}

const agent: AgentGuard = (await createAgentGuard({ restore: "" })).child("id");
const call: ToolCall = { name: "", args: {}, round: 1, timestamp: "" };
const file = { path: "", hash: "", hashBefore: "" };
const result: ToolResult = { output: 0, isError: false, exitCode: 0, file, timestamp: 0 };
const pass: AgentStream = agent.stream(channel);
[agent.beforeTool(call), agent.afterTool(call, result), pass.push("")] satisfies Verdict[];
agent.mode = "observe";
agent.milestone("name", {});
agent.compacted();
agent.userMessage();
agent.halted satisfies Finding | undefined;
agent.snapshot() satisfies AgentSnapshot;

const report: AgentReport = agent.report();
report satisfies {
  halted?: Finding;
  findings: Finding[];
  findingsByRule: { period?: number };
  counters: Record<"steps" | "stepsSinceMilestone" | "newStates" | "blockedCalls", number> &
    Record<"passes" | "bytes" | "compactions", number>;
  milestones: { name: string; step: number; data?: unknown }[];
  stalls: Record<"amnesia" | "no-gradient", number>;
  children: (AgentReport & { id: string })[];
  foldedChildren: { children: number; steps: number; findings: number };
};

interface AgentEvidence {
  count: number;
  limit: number;
  steps: { step: number; tool: string; timestamp?: string | number }[];
  stepsSinceMilestone: number;
  newStates: number;
}

export function evidenceOf(finding: Finding): unknown {
  finding satisfies { message: string; feedback: string; enforced: boolean; path?: string[] };
  finding.action satisfies "warn" | "block" | "replan" | "ask" | "stop";
  const { rule, evidence } = finding;
  switch (rule) {
    case "period":
      return evidence satisfies { period: number; copies: number };
    case "drift":
      return [evidence.period, evidence.copies] satisfies (number | undefined)[];
    case "duplicate-lines":
      return evidence satisfies { lines: number; duplicates: number };
    case "pass-budget":
      return evidence satisfies { limitBytes: number };
    case "identical-call":
      return evidence satisfies AgentEvidence & { exact: boolean };
    case "repeated-call":
      return [evidence.cycleCalls, evidence.blocked, evidence.sample, evidence.stall];
    case "category-streak":
      return evidence satisfies AgentEvidence & { category: string };
    case "error-cluster":
      return evidence satisfies AgentEvidence & { failures: number; errors: number };
    case "stagnation":
      return evidence satisfies AgentEvidence & { idleSteps: number };
    case "revert":
      return [evidence.file, evidence.milestones];
    case "turn-budget":
      return evidence satisfies AgentEvidence & { passes: number };
    case "repeated-stop":
      return evidence satisfies AgentEvidence & { rules: string[] };
    default:
      return undefined;
  }
}

export const stops: Finding<"period">[] = [];

[
  ...(["BAD_OPTION", "BAD_CHUNK", "CLOSED", "NO_WASM", "NO_MEMORY", "BAD_SNAPSHOT"] as const),
  new LoopbrakeError("CLOSED", "", { cause: 0 }).code,
] satisfies ErrorCode[];
