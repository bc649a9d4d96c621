import fc from "fast-check";
import { expect, test } from "vitest";
import { createAgentGuard } from "../../src/index.js";

import { BLOCK, prose, times } from "./made-up.js";
import { scanText } from "./scanned.js";

const NOTE = "<system-reminder>Go on with the task.</system-reminder>";

const user = (content) => ({ role: "user", content });
const assistant = (content, more) => ({ role: "assistant", content, ...more });

/** Each thing that can happen, as chat messages and as a host would tell its guard. */
const person = (text) => ({
  messages: () => [user(text)],
  live: (agent) => agent.userMessage(text),
});

const reply = (text) => ({
  isStep: true,
  messages: () => [assistant(text), user(NOTE)],
  live: (agent) => agent.afterReply(text),
});

const call = (command, output, ...after) => ({
  isStep: true,
  messages: (id) => [
    assistant(null, {
      tool_calls: [{ id, function: { name: "bash", arguments: JSON.stringify({ command }) } }],
    }),
    { role: "tool", tool_call_id: id, content: output },
    ...after.map(user),
  ],
  live(agent, round) {
    const made = { name: "bash", args: { command }, round };
    if (agent.beforeTool(made).action === "continue") agent.afterTool(made, { output });
  },
});

const scanEvents = (events) =>
  scanText(JSON.stringify(events.flatMap(({ messages }, index) => messages(`call-${index}`))));

const failing = call("make", "make: *** No rule to make target");

test("a harness's note starts no new turn, and a person's message does", async () => {
  const between = (message) => times(12, () => call("make", "Nothing to be done", message));
  expect((await scanEvents([person("Build it"), ...between(NOTE)])).stopped).toBe(true);
  expect((await scanEvents([person("Build it"), ...between("Once more")])).stopped).toBe(false);
});

test("a reply is a step when a harness answers it, and not when a person does", async () => {
  const promise = reply("I will build it now.");
  const stuck = await scanEvents([person("Build it"), failing, ...times(30, () => promise)]);
  expect(stuck).toMatchObject({ steps: 31, stopped: true, savedSteps: 31 - stuck.haltedAtStep });
  const chat = { messages: () => [assistant("I will build it now."), user("Thanks, do")] };
  const calm = await scanEvents([person("Build it"), failing, ...times(30, () => chat)]);
  expect(calm).toMatchObject({ steps: 1, stopped: false });
});

test("a count in a person's request raises the limits", async () => {
  const runs = times(8, () => call("npm test", "1 passed"));
  expect((await scanEvents([person("Run the test"), ...runs])).stopped).toBe(true);
  expect((await scanEvents([person("Run the test eight times"), ...runs])).stopped).toBe(false);
});

test("a count in the prompt raises the limits of a generation, and of a pass in a run", async () => {
  const text = BLOCK.repeat(100);
  const stopped = async (prompt) => {
    const conversation = [person(prompt), failing, { messages: () => [assistant(text)] }];
    const runs = [await scanText(JSON.stringify({ prompt, text })), await scanEvents(conversation)];
    return runs.map((run) => run.stopped);
  };
  expect(await stopped("Write a line.")).toEqual([true, true]);
  expect(await stopped(`Write this 100 times: ${BLOCK}`)).toEqual([false, false]);
});

test("a conversation gets the findings of a guard that lived through it", async () => {
  const event = fc.constantFrom(
    person("Try again"),
    person("Run it 7 times"),
    reply("I will do it now."),
    reply(prose(3, 400)),
    failing,
    call("ls", "a.c", NOTE),
    ...times(3, (seed) => call(`cat ${seed}.c`, prose(seed, 400))),
  );
  const stretch = fc.tuple(event, fc.integer({ min: 1, max: 7 }));
  const property = fc.asyncProperty(fc.array(stretch, { maxLength: 6 }), async (stretches) => {
    const middle = stretches.flatMap(([each, count]) => times(count, () => each));
    const events = [person("Build it"), failing, ...middle];
    const findings = [];
    let step = 0;
    const agent = await createAgentGuard({
      onFinding: (found) => findings.push({ ...found, step }),
    });
    for (const [round, { live, isStep }] of events.entries()) {
      if (isStep) step++;
      live(agent, round);
    }
    expect(await scanEvents(events)).toMatchObject({ steps: step, findings });
  });
  await fc.assert(property, { seed: 11, numRuns: 60 });
});
