import { createRequire } from "node:module";
import { tool } from "ai";
import { tool as chatTool } from "langchain";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { examplesIn, runExample } from "../support/examples.js";
import { playing, startUpstream } from "../support/upstream.js";
import { calls, says, scriptedModel } from "./support/ai-sdk-model.js";
import { clientsOf } from "./support/clients.js";
import { ScriptedChatModel } from "./support/langchain-model.js";
import { BLOCK, HEALTHY, LOOP, ONCE, OPENING, tokens } from "./support/texts.js";
import { webStreamOf } from "./support/web-stream.js";

const examples = ["adapters", "after-a-stop"].flatMap((page) => examplesIn(`docs/${page}.md`));

// The examples run as CommonJS, and these packages keep state that each build has apart.
const require = createRequire(import.meta.url);
const { Agent, OpenAIProvider, setTracingDisabled } = require("@openai/agents");
const { context, trace } = require("@opentelemetry/api");
const { AsyncLocalStorageContextManager } = require("@opentelemetry/context-async-hooks");
const tracing = require("@opentelemetry/sdk-trace-base");

setTracingDisabled(true);

/** Runs the example that holds `name`, with models that loop. */
async function run(name: string): Promise<string> {
  const code = examples.find((example) => example.includes(name));
  const replies = [
    code.includes("rescue") ? { reasoning: LOOP } : { text: LOOP },
    { text: HEALTHY },
  ];
  const { origin } = await startUpstream((...exchange) => playing(replies.shift())(...exchange));
  const schema = z.object({});
  const step = (n) => (code.includes("tools") ? calls("look", {}, `${n}`) : says(LOOP));
  let shown = "";
  const scope = {
    ...clientsOf(origin),
    show: (text) => (shown += text),
    source: webStreamOf(tokens(LOOP)),
    baseURL: `${origin}/v1`,
    apiKey: "none",
    model: "m",
    messages: [{ role: "user", content: "Go." }],
    providerModel: scriptedModel((n) => [step(n)]).model,
    tools: { look: tool({ inputSchema: schema, execute: () => "same" }) },
    chatModel: new ScriptedChatModel(() => [{ name: "look", args: {} }]),
    chatTools: [chatTool(() => "same", { name: "look", schema })],
    modelProvider: new OpenAIProvider({ baseURL: `${origin}/v1`, apiKey: "none" }),
    assistant: new Agent({ name: "Assistant", model: "m" }),
    nextStep: ({ length: id }) => [
      { role: "assistant", tool_calls: [{ id, function: { name: "look", arguments: "{}" } }] },
      { role: "tool", tool_call_id: id, content: "same" },
    ],
  };
  return runExample(code, scope).then(
    () => shown,
    (error) => `${shown}[threw ${error.name}]`,
  );
}

const afterText = (ending: string) => expect.stringMatching(`^${OPENING}[^]*\\[${ending}\\]$`);
const halted = expect.stringMatching(/^\[stopped: [a-z-]+\]$/);

const OUTCOMES = [
  ["guardFetch", `${ONCE}\n[stopped: period]`],
  ["guardStream", afterText("stopped: period")],
  ["createGuardTransform", afterText("threw StreamStoppedError")],
  ["guardOpenAI", afterText("threw StreamStoppedError")],
  ["guardAnthropic", afterText("stopped: period")],
  ["guardGoogleGenAI", afterText("threw StreamStoppedError")],
  ["throwIfStopped", afterText("threw StreamStoppedError")],
  ["readUIMessageStream", "[stopped: period]"],
  ["guardSteps", halted],
  ["createAgent(", halted],
  ["guardRunner", "[stopped: period]"],
  ["checkMessages", halted],
  ["source, { trim", expect.stringMatching(`^${OPENING}(${BLOCK}?){1,5}\\n\\[stopped]$`)],
  ["rescue:", HEALTHY],
  ["withRecovery", HEALTHY],
];

test.each(OUTCOMES)("the example of %s does what the page says", async (name, outcome) => {
  expect(await run(name)).toEqual(outcome);
});

test("the example of tracing records the stop on the request's span", async () => {
  const exporter = new tracing.InMemorySpanExporter();
  const spanProcessors = [new tracing.SimpleSpanProcessor(exporter)];
  trace.setGlobalTracerProvider(new tracing.BasicTracerProvider({ spanProcessors }));
  context.setGlobalContextManager(new AsyncLocalStorageContextManager().enable());
  onTestFinished(() => trace.disable());
  await run("getActiveSpan");
  const [span] = exporter.getFinishedSpans();
  expect(span.events.at(-1)).toMatchObject({
    name: "loopbrake.finding",
    attributes: { "loopbrake.rule": "period", "loopbrake.action": "stop" },
  });
});

test("no example goes untested", () => {
  expect(examples).toHaveLength(OUTCOMES.length + 1);
});
