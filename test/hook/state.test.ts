import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { createAgentGuard } from "../../src/agent/guard.js";
import { changeFile } from "../../src/hook/locked-file.js";
import { newUser, prompt, shellCall } from "./support.js";

const newResult = (at) => shellCall(`cat ${at}`, `line ${"z".repeat(at)}`).after;

async function stepsIn(file) {
  const agent = await createAgentGuard({ restore: JSON.parse(readFileSync(file, "utf8")).guard });
  return agent.report().counters.steps;
}

/** A user with one step in one conversation, and that conversation's file. */
function begun() {
  const user = newUser();
  user.send("claude", newResult(0));
  return [user, user.stateFiles()[0]];
}

function age(path, seconds) {
  const then = Date.now() / 1000 - seconds;
  utimesSync(path, then, then);
}

describe("state", () => {
  test("is private, and stays in its folder whatever the conversation's id", () => {
    const user = newUser();
    const ids = ["../../../escape", "/etc/x", "a\0b", "x".repeat(9000), "CON", "con", 7];
    for (const session_id of ids)
      expect(user.send("claude", prompt("Hi", { session_id }))).toEqual({});
    expect(readdirSync(user.conversations)).toHaveLength(ids.length);
    expect(statSync(user.conversations).mode & 0o777).toBe(0o700);
    for (const file of user.stateFiles()) expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("follows XDG_STATE_HOME", () => {
    const user = newUser();
    user.env.XDG_STATE_HOME = join(user.root, "state");
    user.send("claude", prompt("Hi"));
    expect(readdirSync(join(user.root, "state/loopbrake/conversations"))).toHaveLength(1);
  });

  test("is cleared away after a week", () => {
    const [user, file] = begun();
    age(file, 6 * 86_400);
    user.send("claude", prompt("Hi", { session_id: "two" }));
    expect(existsSync(file)).toBe(true);
    age(file, 8 * 86_400);
    user.send("claude", prompt("Hi", { session_id: "two" }));
    expect(existsSync(file)).toBe(false);
    expect(user.stateFiles()).toHaveLength(1);
  });

  test("loses no step of 24 processes at once", async () => {
    const user = newUser();
    await Promise.all(Array.from({ length: 24 }, (_, at) => user.start("claude", newResult(at))));
    expect(readdirSync(user.conversations)).toHaveLength(1);
    expect(await stepsIn(user.stateFiles()[0])).toBe(24);
  });

  test("is whole after a process is killed while it holds the lock", async () => {
    const [user, file] = begun();
    const slow = user.start("claude", shellCall("cat big", "a line of text\n".repeat(2e6)).after);
    while (!existsSync(`${file}.lock`) || readdirSync(`${file}.lock`).length === 0) await sleep(1);
    slow.child.kill("SIGKILL");
    await expect(slow).rejects.toMatchObject({ signal: "SIGKILL" });
    expect(user.send("claude", newResult(1))).toEqual({});
    expect(await stepsIn(file)).toBe(2);
    expect(existsSync(`${file}.lock`)).toBe(false);
  });

  test("is not overwritten by a writer that stalled and lost the lock", async () => {
    const file = join(newUser().root, "letters");
    const add = (letter, meanwhile = async () => {}) =>
      changeFile(file, async (text = "") => {
        if (text === "") await meanwhile();
        return [text + letter, undefined];
      });
    await add("a", async () => {
      age(join(`${file}.lock`, readdirSync(`${file}.lock`)[0]), 60);
      await add("b");
    });
    expect(readFileSync(file, "utf8")).toBe("ba");
  });
});

describe("failing open", () => {
  /** The first call says what is wrong, and the second nothing. Neither holds the client up. */
  function expectToldOnce(send, problem) {
    expect(send()).toEqual({ systemMessage: expect.stringMatching(problem) });
    expect(send()).toEqual({});
  }

  test.each(["", "{not json", "[]", "null", '{"hook_event_name":"PreToolUse"}'])(
    "on the input %j",
    (input) => {
      const user = newUser();
      expectToldOnce(() => user.send("claude", input), /Not guarding: the hook's input/);
    },
  );

  test("in silence on an event that it does not know", () => {
    const user = newUser();
    for (const hook_event_name of ["Notification", "constructor"]) {
      expect(user.send("claude", { hook_event_name })).toEqual({});
    }
  });

  test.each([
    [["--no-such-flag"], /--no-such-flag/],
    [["--config", "absent.json"], /absent\.json: no such file/],
    [["--set", "nothing=off"], /nothing/],
  ])("on the flags %j", (flags, problem) => {
    const user = newUser();
    expectToldOnce(
      () => user.send("gemini", prompt("Hi", { hook_event_name: "BeforeAgent" }), flags),
      problem,
    );
  });

  test("on a home folder that cannot be written", () => {
    const user = newUser();
    rmSync(user.home, { recursive: true });
    writeFileSync(user.home, "");
    expectToldOnce(() => user.send("claude", newResult(0)), /cannot keep its state in .*home/);
  });

  test("once a turn, if nothing at all can be written", () => {
    const user = newUser({ HOME: "/dev/null", TMPDIR: "/dev/null" });
    expect(user.send("claude", prompt("Hi")).systemMessage).toMatch(/cannot keep its state/);
    expect(user.send("claude", newResult(0))).toEqual({});
  });

  test.each([
    ["file", (state) => ({ version: state.version + 1 })],
    ["snapshot", (state) => ({ ...state, guard: { version: state.guard.version + 1 } })],
  ])("on a later release's %s, which it leaves alone", (_, upgrade) => {
    const [user, file] = begun();
    const later = JSON.stringify(upgrade(JSON.parse(readFileSync(file, "utf8"))));
    writeFileSync(file, later);
    expectToldOnce(() => user.send("claude", newResult(1)), /a later loopbrake/);
    expect(readFileSync(file, "utf8")).toBe(later);
  });

  test.each([
    ["cut short", (text) => text.slice(0, 100)],
    ["changed", (text) => text.replace('"steps":1', '"steps":5')],
  ])("on a file that is %s, by starting again", async (_, damage) => {
    const [user, file] = begun();
    writeFileSync(file, damage(readFileSync(file, "utf8")));
    let at = 0;
    expectToldOnce(() => user.send("claude", newResult(++at)), /was damaged/);
    expect(await stepsIn(file)).toBe(2);
  });
});

test("a call outlives damage to whatever it has cached", () => {
  const [user] = begun();
  const cache = join(user.home, ".cache");
  mkdirSync(cache, { recursive: true });
  const paths = readdirSync(cache, { recursive: true }).map((name) => join(cache, name));
  for (const file of paths.filter((path) => statSync(path).isFile())) {
    const bytes = readFileSync(file);
    writeFileSync(file, bytes.fill(0xa5, Math.floor(bytes.length * 0.8)));
  }
  expect(user.send("claude", newResult(1))).toEqual({});
});
