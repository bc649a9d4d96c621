import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { z } from "zod";

setTracingDisabled(true);

export const runnerAt = (origin: string, useResponses = false, config = {}) =>
  new Runner({
    modelProvider: new OpenAIProvider({ baseURL: `${origin}/v1`, apiKey: "none", useResponses }),
    ...config,
  });

/** An agent with the tool `write`, which the local server's scripts call. */
export function writer(execute = () => "same") {
  const parameters = z.object({ path: z.string(), body: z.string() });
  const write = tool({ name: "write", description: "Saves a note.", parameters, execute });
  return new Agent({ name: "Writer", model: "m", tools: [write] });
}
