import { describe, expect, test } from "vitest";
import { readHistory } from "../../src/conversation/history.js";
import { checkHistory } from "../../src/history/check.js";
import { chat } from "../../src/protocols/chat/index.js";
import { gemini } from "../../src/protocols/gemini/index.js";

const user = (content) => ({ role: "user", content });
const check = (messages) => checkHistory(readHistory(chat, [user("Go."), ...messages]), {});
const times = (count, make) => Array.from({ length: count }, (_, nth) => make(nth)).flat();

const sameCall = (id) => [
  { role: "assistant", tool_calls: [{ id, function: { name: "ls", arguments: "{}" } }] },
  { role: "tool", tool_call_id: id, content: "a.txt" },
];
const promise = { role: "assistant", content: "I will now fix the test." };

describe.each([
  "<system-reminder>The todo list is empty.</system-reminder>",
  "\n<system-reminder>a</system-reminder>\n<total_tokens>9</total_tokens>\n",
  "<environment_context>\n  <cwd>/app</cwd>\n</environment_context>",
  '<hook_prompt hook_run_id="1">Keep going.</hook_prompt>',
  "# AGENTS.md instructions for /app\n\n<INSTRUCTIONS>Be brief.</INSTRUCTIONS>",
  "Output token limit hit. Resume directly.",
  "Stop hook feedback:\nThe tests still fail.",
  "System: Please continue.",
])("the note %j", (note) => {
  test("does not hide a loop of calls", async () => {
    const { halt } = await check(times(40, (id) => [...sameCall(id), user(note)]));
    expect(halt).toBeDefined();
  });

  test("makes a step of a reply, and its feedback goes with the note", async () => {
    const messages = times(40, () => [promise, user(note)]);
    const { halt, advice } = await check(messages);
    expect(halt.evidence.steps.at(-1).tool).toBe("(reply)");
    expect(messages[advice[0].at - 1]).toEqual(user(note));
  });
});

test.each([
  "Please continue.",
  "<task>List the files.</task>",
  "<system-reminder>a</system-reminder> Try again.",
  "<system-reminder>a</system-reminder> Try again. <system-reminder>b</system-reminder>",
  "What does <system-reminder> mean?",
  "<task_instructions>List the files.</task_instructions>",
  [
    [
      { type: "text", text: "<system-reminder>a</system-reminder>" },
      { type: "image_url", image_url: { url: "data:," } },
    ],
  ],
])("%j is a person's, and starts a turn", async (content) => {
  const looping = times(40, sameCall);
  expect((await check(looping)).halt).toBeDefined();
  expect(await check([...looping, user(content)])).toMatchObject({ halt: undefined, findings: [] });
});

describe("Gemini CLI's bare request to continue", () => {
  const said = (role, text) => ({ role, parts: [{ text }] });
  const goOn = said("user", "Please continue.");
  const stalled = [said("user", "Go."), ...times(40, () => [said("model", promise.content), goOn])];
  const haltOf = async (contents) => (await checkHistory(readHistory(gemini, contents), {})).halt;

  test("makes a step of the reply before it", async () => {
    expect((await haltOf(stalled)).evidence.steps.at(-1).tool).toBe("(reply)");
  });

  test("is a person's after a halt, and resumes the run", async () => {
    expect(await haltOf([...stalled, said("model", "[loopbrake] Stopped."), goOn])).toBeUndefined();
  });
});
