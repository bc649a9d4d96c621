/** The options that only the agent guard reads. */
export interface AgentOptions {
  tools?: Record<string, unknown>;
  restore?: unknown;
}

export const AGENT_OPTION_NAMES = ["tools", "restore"] satisfies (keyof AgentOptions)[];
