import { tool } from "ai";
import { tool as chatTool } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { examplesIn, runExample } from "../support/examples.js";
import { playing, startUpstream } from "../support/upstream.js";
import { calls, says, scriptedModel } from "./support/ai-sdk-model.js";
import { clientsOf } from "./support/clients.js";
import { ScriptedChatModel } from "./support/langchain-model.js";
import { HEALTHY, LOOP, OPENING, tokens } from "./support/texts.js";
import { webStreamOf } from "./support/web-stream.js";

const examples = examplesIn("docs/adapters.md");

/** Runs an example with models that loop. */
async function run(code: string): Promise<string> {
  const replies = [LOOP, HEALTHY];
  const { origin } = await startUpstream((...exchange) =>
    playing({ text: replies.shift() })(...exchange),
  );
  const schema = z.object({});
  const step = (n) => (code.includes("tools") ? calls("look", {}, `${n}`) : says(LOOP));
  let shown = "";
  const scope = {
    ...clientsOf(origin),
    show: (text) => (shown += text),
    source: webStreamOf(tokens(LOOP)),
    model: "m",
    messages: [{ role: "user", content: "Go." }],
    providerModel: scriptedModel((n) => [step(n)]).model,
    tools: { look: tool({ inputSchema: schema, execute: () => "same" }) },
    chatModel: new ScriptedChatModel(() => [{ name: "look", args: {} }]),
    chatTools: [chatTool(() => "same", { name: "look", schema })],
  };
  return runExample(code, scope).then(
    () => shown,
    (error) => `${shown}[threw ${error.name}]`,
  );
}

const afterText = (ending: string) => expect.stringMatching(`^${OPENING}[^]*\\[${ending}\\]$`);
const halted = expect.stringMatching(/^\[stopped: [a-z-]+\]$/);

const OUTCOMES = [
  ["guardStream", afterText("stopped: period")],
  ["createGuardTransform", afterText("threw StreamStoppedError")],
  ["guardOpenAI", afterText("threw StreamStoppedError")],
  ["guardAnthropic", afterText("stopped: period")],
  ["throwIfStopped", afterText("threw StreamStoppedError")],
  ["guardSteps", halted],
  ["createAgent(", halted],
  ["withRecovery", HEALTHY],
];

test.each(OUTCOMES)("the example of %s does what the page says", async (name, outcome) => {
  expect(await run(examples.find((code) => code.includes(name)))).toEqual(outcome);
});

test("no example goes untested", () => {
  expect(examples).toHaveLength(OUTCOMES.length);
});
