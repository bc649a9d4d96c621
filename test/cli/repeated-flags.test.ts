import { expect, test } from "vitest";
import { temporaryFolder } from "../proxy/support.js";
import { loopbrake } from "./command.js";

test.each([
  ["scan - --preset strict --preset=balanced", "--preset"],
  ["calibrate - --out a.json --out b.json", "--out"],
  ["hook install claude --config a.json --config b.json", "--config"],
])("loopbrake %s is refused", (line, flag) => {
  expect(loopbrake(line.split(" "))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`${flag} was given twice`),
  });
});

test("a running hook names the flag, and still lets the call through", () => {
  const call = {
    hook_event_name: "PreToolUse",
    session_id: "s",
    tool_name: "Bash",
    tool_input: {},
  };
  const env = { ...process.env, HOME: temporaryFolder(), XDG_STATE_HOME: temporaryFolder() };
  const args = "hook claude --preset strict --preset balanced".split(" ");
  const { status, stdout, stderr } = loopbrake(args, { env, input: JSON.stringify(call) });
  expect(status).not.toBe(2);
  expect(stdout + stderr).toContain("--preset was given twice");
});

test("a flag that collects its values may be repeated", () => {
  const args = "scan - --text --set drift=off --set period=off".split(" ");
  expect(loopbrake(args, { input: "A short note." }).status).toBe(0);
});
