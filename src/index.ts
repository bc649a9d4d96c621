export { type AgentGuard, createAgentGuard } from "./agent/guard.js";
export type { AgentReport } from "./agent/report.js";
export type { AgentSnapshot, ToolCall, ToolResult } from "./core/agent-options.js";
export { type ErrorCode, LoopbrakeError } from "./core/errors.js";
export type { Options } from "./core/options.js";
export type { Channel } from "./core/stream-presets.js";
export type { Finding, Verdict } from "./core/verdict.js";
export { createStreamGuard, type StreamGuard } from "./stream/guard.js";
export { trimLoop } from "./stream/trim.js";
