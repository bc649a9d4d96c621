import { expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { claude } from "../../src/clients/claude.js";
import { codex } from "../../src/clients/codex.js";
import { qwen } from "../../src/clients/qwen.js";
import { judge } from "../../src/hook/judge.js";
import { newLedger, Rounds } from "../../src/hook/rounds.js";
import { shellCall } from "./support.js";

const DENIED = "Error: 403 Forbidden";

/** Takes a client's inputs through one guard, and gives its report. */
async function reportAfter(client, inputs) {
  const agent = await createAgentGuard();
  const rounds = new Rounds(newLedger());
  for (const input of inputs) judge(agent, rounds, client.events[input.hook_event_name](input), []);
  return agent.report();
}

const fetches = () =>
  Array.from({ length: 12 }, (_, at) => shellCall(`curl example.test/${"x".repeat(at)}`, DENIED));

const roundEnd = (calls) => ({
  hook_event_name: "PostToolBatch",
  tool_calls: calls.map(({ step }) => step),
});

const inTurn = (calls) => calls.flatMap(({ before, failure }) => [before, failure]);

test("calls that fail one after another halt the run", async () => {
  expect((await reportAfter(claude, inTurn(fetches()))).halted).toBeDefined();
});

test("the same calls, begun together, are one attempt", async () => {
  const calls = fetches();
  const inputs = [...calls.map(({ before }) => before), ...calls.map(({ failure }) => failure)];
  expect(await reportAfter(claude, inputs)).toMatchObject({
    findings: [],
    counters: { steps: 12 },
  });
});

test("they are one attempt when run in turn too, if the client reports its rounds", async () => {
  const calls = fetches();
  const report = await reportAfter(claude, [roundEnd([]), ...inTurn(calls), roundEnd(calls)]);
  expect(report).toMatchObject({ findings: [], counters: { steps: 12 } });
});

test("equal calls are repeats, even side by side", async () => {
  const calls = Array.from({ length: 5 }, () => shellCall("ls", "a.txt"));
  const inputs = [...calls.map(({ before }) => before), ...calls.map(({ after }) => after)];
  expect((await reportAfter(claude, inputs)).halted).toMatchObject({ rule: "identical-call" });
});

test("a call that never has a result does not hold the later ones in its round", async () => {
  const inputs = [shellCall("npm start").before, ...inTurn(fetches())];
  expect((await reportAfter(claude, inputs)).halted).toBeDefined();
});

test("a call that is first heard of at the round's end counts", async () => {
  const rejected = () => shellCall("edit", "<tool_use_error>No match.</tool_use_error>");
  const inputs = Array.from({ length: 5 }, () => roundEnd([rejected()]));
  expect((await reportAfter(claude, inputs)).halted).toBeDefined();
});

test("Qwen Code's rejected calls count once each, in the round that its next pass ends", async () => {
  const rejected = ({ step }, tool_call_id) => ({
    hook_event_name: "PostToolBatch",
    tool_calls: [{ ...step, tool_call_id, status: "error", tool_response: { error: DENIED } }],
  });
  const pass = { hook_event_name: "UserPromptSubmit", prompt: "" };
  const batches = fetches().map(rejected);
  const together = await reportAfter(qwen, [pass, ...batches, batches[0], pass]);
  expect(together).toMatchObject({ findings: [], counters: { steps: 12 } });
  const apart = batches.flatMap((batch) => [batch, pass]);
  expect((await reportAfter(qwen, apart)).halted).toBeDefined();
});

test("in Codex a patch that is sent again with no result has failed, and a command has not", async () => {
  const resent = (tool_name) =>
    Array.from({ length: 8 }, () => shellCall("text", "", { tool_name }).before);
  expect((await reportAfter(codex, resent("apply_patch"))).halted).toBeDefined();
  expect((await reportAfter(codex, resent("Bash"))).counters.steps).toBe(0);
});

test("Claude Code's edits that undo each other are seen as reverts", async () => {
  const edit = (at) => {
    const [oldString, newString] = at % 2 ? ["$&", "one"] : ["one", "$&"];
    const change = { filePath: "a.js", oldString, newString, originalFile: `x = ${oldString};` };
    return shellCall(`edit ${at}`, change, { tool_name: "Edit" }).after;
  };
  const report = await reportAfter(claude, [0, 1, 2, 3, 4].map(edit));
  expect(report.findingsByRule.revert).toBeGreaterThan(0);
});
