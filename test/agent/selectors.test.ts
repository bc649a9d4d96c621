import { describe, expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { commandSelector, selectorOf } from "../../src/agent/read/selector.js";
import { edit, firsts, inRound, play, run, shell, step, times, word } from "./steps.js";

const migrate = shell("./migrate.sh", "Applied one migration.");
const allowing = (key, allowCalls = 100) => ({ tools: { [key]: { allowCalls } } });
const spares = async (key, item) =>
  !(
    await firsts(
      times(9, () => item),
      allowing(key),
    )
  ).stop;

test.for([
  ["shell", migrate, true],
  ["sh*", migrate, true],
  ["shell(./migrate.sh)", migrate, true],
  ["*(./migrate.sh)", step("exec_command", { cmd: ["bash", "-lc", "./migrate.sh\n"] }, "ok"), true],
  ["shell(*migrate* --env *)", shell("cd db && ./migrate.sh --env ci", "ok"), true],
  ["shell(command: ./m*)", migrate, true],
  ["fetch(https://ci/*)", step("fetch", '{"url":"https://ci/7"}', "ok"), true],
  ["roll(sides: 6)", step("roll", { sides: 6 }, "1"), true],
  ["Bash(./migrate.sh)", migrate, false],
  ["shell(./migrate)", migrate, false],
  ["shell(./m*migrate.sh)", migrate, false],
  ["shell(ls \\*)", shell("ls src", "a"), false],
  ["roll(dice: 6)", step("roll", { sides: 6 }, "1"), false],
  ["*(make)", step("grep", { pattern: "make" }, "a"), false],
])("whether %j selects a call", async ([key, item, selected]) => {
  expect(await spares(key, item)).toBe(selected);
});

test.for([
  "shell(./x.sh",
  "shell./x.sh)",
  "shell()",
  "shell( )",
  "(./x.sh)",
  "shell (x)",
  "shell(x)y",
  "shell ",
  "",
])("%j can match nothing, and is refused", async (key) => {
  await expect(createAgentGuard(allowing(key))).rejects.toMatchObject({
    code: "BAD_OPTION",
    message: expect.stringContaining(`${JSON.stringify(key)}, which can match no call`),
  });
});

test.for([
  shell("rm -f *.o && (make || true) \\*", "ok"),
  shell(`echo ${"long ".repeat(400)}| wc`, "ok"),
  step("ci_poll", { reason: "to see it end", job: "a*" }, "ok"),
  step("tick (v2)", {}, "ok"),
])("selectorOf selects the call that it was given", async (item) => {
  expect(await spares(selectorOf(item.call), item)).toBe(true);
  expect(await spares(selectorOf(item.call), migrate)).toBe(false);
});

test("an entry with an argument is laid over the tool's own, in either order", async () => {
  const tools = {
    "shell(./migrate.sh)": { limits: { "identical-call": { stopCalls: 8 } } },
    shell: { limits: { "identical-call": { stopCalls: 4 }, "repeated-call": false } },
  };
  expect(
    await firsts(
      times(20, () => migrate),
      { tools },
    ),
  ).toHaveProperty("stop", 8);
  expect(
    await firsts(
      times(20, () => shell("make", "")),
      { tools },
    ),
  ).toHaveProperty("stop", 4);
});

test.for([false, true])("a look after an allowed sleep is a poll (rounds: %j)", async (rounds) => {
  const poll = times(15, () => [shell("sleep 30", ""), shell("cat out.log", "epoch 1")]);
  const steps = rounds ? poll.flatMap((item, at) => inRound(at, [item])) : poll;
  expect(await firsts(steps, allowing("shell(sleep *)"))).toEqual({});
});

describe.for(["balanced", "strict"])("allowCalls, under %s", (preset) => {
  const options = { preset, ...allowing(commandSelector("./migrate.sh"), 40) };

  test.for([
    ["equal results", times(40, () => migrate)],
    ["equal failures", times(40, () => shell("./migrate.sh", "Error: locked", 1))],
    [
      "one error in new words",
      times(40, (at) => shell("./migrate.sh", `${word(at)}\nError: locked`, 1)),
    ],
    [
      "one round",
      inRound(
        1,
        times(40, () => migrate),
      ),
    ],
  ])("spares %s", async ([, steps]) => {
    expect(await firsts(steps, options)).toEqual({});
  });

  test("is a high limit and not none, in each turn", async () => {
    const steps = [
      ...times(40, () => migrate),
      (agent) => agent.userMessage(),
      ...times(99, () => migrate),
    ];
    expect(await firsts(steps, options)).toHaveProperty("stop", 40 + 45);
  });

  test("lifts a block that the command had already earned", async () => {
    const rules = { "identical-call": false, "repeated-call": { askRepeats: Infinity } };
    const blocked = await createAgentGuard({ preset, rules });
    expect(play(blocked, Array(6).fill(migrate)).at(-1).action).toBe("block");
    const agent = await createAgentGuard({ ...options, rules, restore: blocked.snapshot() });
    expect(run(agent, migrate).action).toBe("continue");
  });

  test("leaves a check between allowed edits forgiven", async () => {
    const steps = times(30, (at) => [edit(at), shell("make", "ok")]);
    expect(await firsts(steps, { preset, ...allowing("edit") })).toEqual({});
  });

  test("leaves another command its own limits", async () => {
    const steps = [...times(30, () => migrate), ...times(9, () => shell("make", "up to date"))];
    expect(await firsts(steps, options)).toEqual({ warn: 33, stop: 35 });
  });
});
