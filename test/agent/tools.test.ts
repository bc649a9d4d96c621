import { expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { classify } from "../../src/agent/read/kinds.js";
import { find, firsts, only, sentence, step, times } from "./steps.js";

test.for([
  ["Read", {}, "exploration"],
  ["mcp__github__list_issues", {}, "exploration"],
  ["str_replace_editor", { command: "view" }, "exploration"],
  ["str_replace_editor", { command: "create" }, "action"],
  ["applyPatch", {}, "action"],
  ["set_status", {}, "action"],
  ["TodoWrite", {}, "plan"],
  ["update_plan", {}, "plan"],
  ["get_job_status", {}, "wait"],
  ["BashOutput", {}, "wait"],
  ["transmogrify", {}, "other"],
  ["Bash", { command: "cd src && grep -n 'a > b; rm' x.c 2>/dev/null | head" }, "exploration"],
  ["bash", "git log --oneline", "exploration"],
  ["shell", { command: ["bash", "-lc", "ls -la"] }, "exploration"],
  ["exec_command", { cmd: "git commit -m x" }, "action"],
  ["bash", { command: "cat > a.txt <<EOF" }, "action"],
  ["bash", { command: "sed -i s/a/b/ f" }, "action"],
  ["bash", { command: "sleep 5; curl localhost" }, "wait"],
])("%s %j is %s", ([name, args, category]) => {
  expect(classify(name, args).category).toBe(category);
});

const loop = times(50, () => find);

test.for([
  ["a value", { category: "wait" }],
  ["a function for the category", { category: ({ args }) => (args.exact ? "wait" : undefined) }],
  ["a function for the whole entry", ({ args }) => (args.exact ? { category: "wait" } : undefined)],
])("a tool's category can be set by %s", async ([, find_symbol]) => {
  expect(await firsts(loop, { tools: { find_symbol } })).toEqual({ warn: 20, stop: 40 });
});

test("a category of the caller's can have limits of its own", async () => {
  const options = only("category-streak", "strict", {
    warnCalls: { index: 4 },
    stopCalls: { index: 7 },
  });
  expect(await firsts(loop, { ...options, tools: { find_symbol: { category: "index" } } })).toEqual(
    { warn: 4, stop: 7 },
  );
});

test("a tool's limits merge over the run's, for that tool alone", async () => {
  const tools = {
    find_symbol: { limits: { "identical-call": { stopCalls: 9 }, "repeated-call": false } },
  };
  expect(await firsts(loop, { tools })).toEqual({ warn: 3, stop: 9 });
  expect(
    await firsts(
      times(9, () => step("other", {}, "")),
      { tools },
    ),
  ).toEqual({ warn: 3, stop: 5 });
});

test.for([[["sql"]], [({ args }) => args.sql]])(
  "a tool's identity can leave arguments out",
  async ([identity]) => {
    const steps = times(9, (at) =>
      step("query", JSON.stringify({ sql: "select 1", label: sentence(at) }), "1"),
    );
    expect(await firsts(steps)).toEqual({});
    expect(await firsts(steps, { tools: { query: { identity } } })).toEqual({ warn: 3, stop: 5 });
  },
);

test("a function that trips on a model's arguments leaves the defaults", async () => {
  const trip = ({ args }) => args.missing.deeper;
  for (const find_symbol of [trip, { category: trip, identity: trip }]) {
    expect(await firsts(loop, { tools: { find_symbol } })).toEqual({ warn: 3, stop: 5 });
  }
});

test.for([
  [{ tools: [] }, "tools must be"],
  [{ tools: { a: { catgory: "wait" } } }, 'tools.a has no "catgory"'],
  [{ tools: { a: { category: 1 } } }, "tools.a.category"],
  [{ tools: { a: { allowCalls: 0.5 } } }, "tools.a.allowCalls"],
  [{ tools: { a: { identity: "id" } } }, "tools.a.identity"],
  [{ tools: { a: { limits: { "turn-budget": {} } } } }, 'tools.a.limits has no "turn-budget"'],
  [
    { tools: { a: { limits: { revert: { stopReverts: 0 } } } } },
    "tools.a.limits.revert.stopReverts",
  ],
  [{ rules: { stagnation: { askSteps: "9" } } }, "rules.stagnation.askSteps"],
])("%j is refused by name", async ([options, message]) => {
  await expect(createAgentGuard(options)).rejects.toMatchObject({
    code: "BAD_OPTION",
    message: expect.stringContaining(message),
  });
});
