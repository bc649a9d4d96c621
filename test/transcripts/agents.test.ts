/** What is particular to each agent's own files. */
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Inputs } from "../../src/transcripts/inputs.js";
import { folderWith } from "../scan/files.js";
import { prose, times } from "../scan/made-up.js";
import { entriesIn, gather, read, scanned } from "./read.js";
import { jsonLines } from "./samples.js";

async function storyOf(value) {
  const { runs, problems } = await read(JSON.stringify(value, null, 2));
  expect({ runs: runs.length, problems }).toEqual({ runs: 1, problems: [] });
  return runs[0][1];
}

describe("browser-use", () => {
  const click = (index) => ({ click: { index } });
  const clicked = { is_done: false, extracted_content: "Clicked" };
  const item = (action, result, more = {}) => ({
    model_output: action && { action },
    result,
    state: { url: "https://shop.example/", title: "Shop", screenshot: "iVBOR" },
    ...more,
  });
  const isStopped = async (history) => (await scanned(JSON.stringify({ history }))).runs[0].stopped;

  test("a pass's actions are a round, which ends with the page that followed", async () => {
    const prompt = (page) => ({
      state_message: `<user_request>\nBuy tea\n</user_request>\n<browser_state>\n${page}\n</browser_state>`,
    });
    const history = [
      item(
        [{ ...click(1), done: null }, click(2), click(3)],
        [clicked, { error: "Gone" }],
        prompt("a"),
      ),
      item(
        [{ done: { text: "No tea" } }],
        [{ long_term_memory: "Ended" }],
        prompt("[1]<a>Tea</a>"),
      ),
    ];
    expect(await storyOf({ history })).toEqual([
      "user Buy tea",
      'call click {"index":1}',
      "result Clicked",
      'call click {"index":2}',
      "result Gone\nhttps://shop.example/\nShop\n[1]<a>Tea</a>",
      'call done {"text":"No tea"}',
      "result Ended",
    ]);
    const calls = await entriesIn(JSON.stringify({ history }), "call");
    expect(calls.map(({ round }) => round)).toEqual([0, 0, 1]);
  });

  test("earlier versions keep the model's remarks in current_state", async () => {
    const model_output = { current_state: { memory: "0 of 3", next_goal: "Open it" }, action: [] };
    expect(await storyOf({ history: [item([], [], { model_output })] })).toEqual([
      "text 0 of 3\nOpen it",
    ]);
  });

  test("passes that cannot be parsed, and a click that changes nothing, are halted", async () => {
    expect(await isStopped(times(30, () => item(null, [{ error: "Could not parse" }])))).toBe(true);
    expect(await isStopped(times(30, () => item([click(4)], [clicked])))).toBe(true);
  });

  test("the same click is not, if it turns the page each time", async () => {
    const page = (index) => ({
      state_message: `<browser_state>${prose(index, 400)}</browser_state>`,
    });
    expect(await isStopped(times(30, (index) => item([click(4)], [clicked], page(index))))).toBe(
      false,
    );
  });
});

describe("tau2", () => {
  const calling = (role, id, name) => ({
    role,
    content: null,
    tool_calls: [{ id, name, arguments: {}, requestor: role }],
  });
  const answer = (requestor, id, content, error = false) => ({
    role: "tool",
    id,
    content,
    requestor,
    error,
  });
  const simulation = (id, more) => ({ id, task_id: "7", termination_reason: "user_stop", ...more });
  const messages = [
    { role: "assistant", content: "Check your phone", tool_calls: null },
    calling("user", "u1", "check_status_bar"),
    answer("user", "u1", "No signal"),
    { role: "user", content: "No signal", tool_calls: null },
    calling("assistant", "a1", "get_line"),
    { role: "tool", tool_messages: [answer("assistant", "a1", "No such line", true)] },
  ];
  const story = [
    "text Check your phone",
    "user No signal",
    "call get_line {}",
    "result No such line",
  ];

  test("the customer's calls are not the agent's", async () => {
    const results = { simulations: [simulation("s1", { messages })] };
    expect(await storyOf(results)).toEqual(story);
    expect(await entriesIn(JSON.stringify(results), "result")).toMatchObject([
      { id: "a1", isError: true },
    ]);
  });

  test("each simulation is a run, and only the agent's repetition halts one", async () => {
    const repeating = (role) =>
      times(30, (index) => [
        calling(role, `c${index}`, "reboot"),
        answer(role, `c${index}`, "No signal"),
      ]);
    const simulations = ["user", "assistant"].map((role) =>
      simulation(role, { messages: repeating(role).flat() }),
    );
    expect((await scanned(JSON.stringify({ simulations }))).runs).toMatchObject([
      { id: "user", steps: 0, stopped: false },
      { id: "assistant", steps: 30, stopped: true },
    ]);
  });

  test("a voice simulation's ticks are joined into messages", async () => {
    const ticks = [
      { agent_chunk: { content: "Check your" }, user_chunk: { content: null } },
      { agent_chunk: { content: " phone" }, user_tool_calls: messages[1].tool_calls },
      { user_chunk: { content: "No signal" }, user_tool_results: [messages[2]] },
      { agent_tool_calls: messages[4].tool_calls, agent_tool_results: messages[5].tool_messages },
    ];
    expect(await storyOf(simulation("s1", { messages: null, ticks }))).toEqual(story);
  });

  test("results that are a folder bring in their simulations", async () => {
    const folder = folderWith({
      "results.json": JSON.stringify({ info: { agent_info: {} }, tasks: [] }),
      "simulations/s1.json": JSON.stringify(simulation("s1", { messages })),
    });
    for (const path of [folder, join(folder, "results.json")]) {
      expect(await gather(new Inputs().read([path]))).toEqual({
        runs: [["tau2", story]],
        problems: [],
      });
    }
  });
});

describe("OpenHands", () => {
  const rejected = (tool_call_id) => [
    { kind: "ActionEvent", source: "agent", tool_name: "bash", tool_call_id, action: {} },
    {
      kind: "UserRejectObservation",
      source: "environment",
      tool_call_id,
      rejection_reason: "Not that",
    },
  ];

  test("a rejected action is a failed call", async () => {
    const application = [
      { id: 1, source: "agent", action: "run", args: {} },
      {
        id: 2,
        source: "user",
        observation: "user_rejected",
        cause: 1,
        content: "Not that",
        extras: {},
      },
    ];
    for (const events of [rejected("c1"), application]) {
      expect(await entriesIn(jsonLines(events), "result")).toMatchObject([
        { output: "Not that", isError: true },
      ]);
    }
    const insisting = jsonLines(times(30, (index) => rejected(`c${index}`)).flat());
    expect(await scanned(insisting)).toMatchObject({ runs: [{ stopped: true }], problems: [] });
  });

  test("an ACP call is one step, however many events report it", async () => {
    const acp = (tool_call_id, status, more) => ({
      ...{ kind: "ACPToolCallEvent", source: "agent", tool_call_id, status },
      ...{ title: "Run make", tool_kind: "execute", ...more },
    });
    const done = { raw_input: { command: "make" }, raw_output: "no rule" };
    const blocks = [{ type: "content", content: { type: "text", text: "3 notes" } }];
    const events = [
      acp("a", "pending"),
      acp("b", "in_progress"),
      acp("a", "failed", done),
      acp("a", "failed", done),
      acp("b", "completed", { title: "notes", tool_kind: "other", raw_input: {}, content: blocks }),
    ];
    expect(await storyOf(events)).toEqual([
      'call execute {"command":"make"}',
      "result no rule",
      'call notes {"title":"notes"}',
      "result 3 notes",
    ]);
    const results = await entriesIn(jsonLines(events), "result");
    expect(results.map(({ isError }) => isError)).toEqual([true, false]);
  });

  test("an evaluation's own 'please continue' is no person's", async () => {
    const said = (source, content) => ({ source, action: "message", args: { content } });
    const nudge =
      "Please continue working on the task on whatever approach you think is suitable.\n";
    const events = times(40, () => [said("agent", "I will now fix it."), said("user", nudge)]);
    expect((await scanned(jsonLines(events.flat()))).runs).toMatchObject([{ stopped: true }]);
  });
});

describe("a model that only promises to act", () => {
  const promise = "I will now fix it.";
  const reminder = "<system-reminder>Keep going.</system-reminder>";
  const layouts = {
    steps: (user) => ({ steps: times(40, () => [{ reply: promise }, { user }]).flat() }),
    atif: (message) => ({
      schema_version: "ATIF-v1.6",
      steps: times(40, () => [
        { source: "agent", message: promise },
        { source: "user", message },
      ]).flat(),
    }),
    "gemini-cli": (content) => ({
      ...{ sessionId: "s", projectHash: "p" },
      messages: times(40, () => [
        { type: "gemini", content: promise },
        { type: "user", content },
      ]).flat(),
    }),
    "claude-code": (content) =>
      times(40, (id) => [
        { type: "assistant", message: { id, role: "assistant", content: promise } },
        { type: "user", message: { role: "user", content } },
      ]).flat(),
  };

  test.each(Object.entries(layouts))(
    "is halted in %s, unless a person answers",
    async (format, write) => {
      const runsOf = async (answer) => (await scanned(JSON.stringify(write(answer)))).runs;
      expect(await runsOf(reminder)).toMatchObject([{ format, steps: 40, stopped: true }]);
      expect(await runsOf("Go on, then")).toMatchObject([{ format, stopped: false }]);
    },
  );
});
