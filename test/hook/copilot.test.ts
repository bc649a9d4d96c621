import { describe, expect, test } from "vitest";
import { clientOf } from "../../src/clients/index.js";
import { newUser, QUICK } from "./support.js";

let shells = 0;

const call = (command) => ({
  timestamp: "2026-01-01T00:00:00.000Z",
  tool_name: "Bash",
  tool_input: { command },
});

const before = (command) => ({ ...call(command), hook_event_name: "PreToolUse" });

function after(command, output) {
  const text_result_for_llm = `${output}\n<shellId: ${shells++} completed with exit code 0>`;
  return { ...call(command), hook_event_name: "PostToolUse", tool_result: { text_result_for_llm } };
}

const PERMISSION = JSON.stringify({ hookName: "permissionRequest", sessionId: "one" });
const DENIAL = { hookSpecificOutput: { permissionDecision: "deny" } };

const loop = (user, hook) => [1, 2, 3].map(() => user.send(hook, after("ls", "a.txt"), QUICK));

describe.each(["copilot", "claude"])("through the hook for %s", (hook) => {
  test("a poll whose result moves on is left alone", () => {
    const user = newUser();
    const states = ["queued", "building", "linking", "testing"];
    const outputs = states.map((state) => user.send(hook, after("./poll", state), QUICK));
    expect(outputs).toEqual([{}, {}, {}, {}]);
  });

  test("a loop is warned of and halted, and only the person learns how to allow it", () => {
    const user = newUser();
    expect(loop(user, hook)).toEqual([
      {},
      { additionalContext: expect.stringContaining("[loopbrake]") },
      {
        type: "progress",
        message: expect.stringContaining("hook allow"),
        additionalContext: expect.not.stringContaining("hook allow"),
      },
    ]);
    expect(user.send(hook, before("pwd"))).toMatchObject(DENIAL);
  });
});

test("one halted call goes on to be refused permission, which ends the turn", () => {
  const user = newUser();
  expect(user.send("copilot", PERMISSION)).toEqual({});
  loop(user, "copilot");
  expect(user.send("copilot", before("ls"))).toEqual({});
  expect(user.send("copilot", PERMISSION)).toMatchObject({ behavior: "deny", interrupt: true });
  expect(user.send("copilot", before("ls"))).toMatchObject(DENIAL);
});

test.each([[[]], [["--user"]]])(
  "Claude Code's hook stands back for Copilot CLI's own %j",
  (flags) => {
    const user = newUser();
    user.run(["hook", "install", "copilot", ...flags]);
    expect(loop(user, "claude")).toEqual([{}, {}, {}]);
  },
);

test("the proxy knows it by every request of a turn, and not OpenAI's SDK by itself", () => {
  const named = (headers) => clientOf({ "user-agent": "OpenAI/JS 5.20.1", ...headers })?.name;
  const requests = [{ "x-initiator": "user" }, { "x-initiator": "agent" }, {}];
  expect(requests.map(named)).toEqual(["copilot", "copilot", undefined]);
});
