import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { newUser, prompt, QUICK, shellCall } from "./support.js";

const FEEDBACK = expect.stringMatching(/^\[loopbrake\] The same "\w+" call/);
const NOTICE = expect.stringMatching(/^\[loopbrake\] Stopped\. The same.+ to go on\.$/);
const REMEDY = expect.stringMatching(/^If that call .+ npx loopbrake hook allow$/);
const NOTICE_AND_REMEDY = expect.stringMatching(/^\[loopbrake\] Stopped\. .+ hook allow$/);
const DENIAL = { permissionDecision: "deny", permissionDecisionReason: FEEDBACK };

const advice = (hookEventName) => ({
  hookSpecificOutput: { hookEventName, additionalContext: FEEDBACK },
});

/** Sends the same result so many times, and gives the last output. */
function repeat(user, client, times, { flags = QUICK, ...extra } = {}) {
  const results = Array.from({ length: times }, () => shellCall("ls", "a.txt", extra).after);
  return results.map((result) => user.send(client, result, flags)).at(-1);
}

const isRefused = (user, extra = {}) =>
  user.send("claude", shellCall("pwd", "", extra).before).hookSpecificOutput !== undefined;

describe("each client's output", () => {
  test("Claude Code is warned, and halted at the round's end and at any further call", () => {
    const user = newUser();
    expect(repeat(user, "claude", 1)).toEqual({});
    expect(repeat(user, "claude", 1)).toEqual(advice("PostToolUse"));
    repeat(user, "claude", 1);
    const halt = { continue: false, stopReason: NOTICE };
    const roundEnd = { hook_event_name: "PostToolBatch", tool_calls: [] };
    expect(user.send("claude", roundEnd)).toEqual({ ...halt, systemMessage: NOTICE_AND_REMEDY });
    expect(user.send("claude", shellCall("pwd").before)).toEqual({
      ...halt,
      systemMessage: REMEDY,
      hookSpecificOutput: { hookEventName: "PreToolUse", ...DENIAL },
    });
  });

  test("Codex has every call refused, never beside continue: false", () => {
    const user = newUser();
    expect(repeat(user, "codex", 3)).toEqual({
      ...advice("PostToolUse"),
      systemMessage: NOTICE_AND_REMEDY,
    });
    expect(user.send("codex", shellCall("pwd").before)).toEqual({
      systemMessage: NOTICE_AND_REMEDY,
      hookSpecificOutput: { hookEventName: "PreToolUse", ...DENIAL },
    });
    user.send("codex", prompt("Try again."));
    expect(user.send("codex", shellCall("pwd").before)).toEqual({});
  });

  test("Gemini CLI is halted from a result, whatever its process ids", () => {
    const user = newUser();
    const call = { tool_name: "run_shell_command", tool_input: { command: "ls" } };
    const outputs = [101, 102, 103].map((pid) => {
      const llmContent = `<untrusted_context>\nOutput: a\nProcess Group PGID: ${pid}\n</untrusted_context>`;
      const result = { ...call, hook_event_name: "AfterTool", tool_response: { llmContent } };
      return user.send("gemini", result, QUICK);
    });
    expect(outputs).toMatchObject([
      {},
      advice("AfterTool"),
      { continue: false, stopReason: NOTICE },
    ]);
    expect(user.send("gemini", { ...call, hook_event_name: "BeforeTool" })).toMatchObject({
      continue: false,
      decision: "deny",
    });
  });

  test("Qwen Code has a call refused, and then the pass after it", () => {
    const user = newUser();
    const send = (input) => user.send("qwen", input, QUICK);
    const outputs = [101, 102, 103].map((pid) => {
      const llmContent = `Command: ls\nDirectory: (root)\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\nProcess Group PGID: ${pid}`;
      send(shellCall("ls", { llmContent }, { tool_call_id: pid }).after);
      return send(prompt(""));
    });
    expect(outputs).toEqual([{}, {}, {}]);
    expect(send(shellCall("ls").before).hookSpecificOutput).toMatchObject(DENIAL);
    expect(send(prompt(""))).toEqual({ continue: false, stopReason: NOTICE_AND_REMEDY });
    expect(send(prompt("Try again."))).toEqual({});
  });

  test("Qwen Code's failures are told apart by their output, and not by its own lines", () => {
    const warningsFor = (outputOf) => {
      const user = newUser();
      return ["alpha", "beta", "gamma", "delta", "omega"].filter((name) => {
        const error = `Command: ./${name}\nDirectory: (root)\nOutput: ${outputOf(name)}\nError: (none)\nExit Code: 1\nSignal: (none)`;
        return user.send("qwen", shellCall(`./${name}`, error).failure).hookSpecificOutput;
      });
    };
    expect(warningsFor((name) => `the ${name} is out of date`)).toEqual([]);
    expect(warningsFor(() => "the lock is out of date")).toContain("omega");
  });

  test("a block refuses one call, and leaves the turn to go on", () => {
    const user = newUser();
    const flags = ["--set", "repeated-call.warnCalls=2", "--set", "repeated-call.blockCalls=3"];
    repeat(user, "claude", 2, { flags });
    const { hookSpecificOutput, ...rest } = user.send("claude", shellCall("ls").before, flags);
    expect(hookSpecificOutput.permissionDecision).toBe("deny");
    expect(rest).toEqual({});
    expect(isRefused(user)).toBe(false);
  });
});

describe("what a halt reaches", () => {
  test("a person's message lifts it, and a harness's note does not", () => {
    const user = newUser();
    repeat(user, "claude", 3);
    user.send("claude", prompt("<task-notification>The build is done.</task-notification>"));
    user.send("claude", prompt("Carry on.", { source: "system" }));
    expect(isRefused(user)).toBe(true);
    user.send("claude", prompt("Carry on."));
    expect(isRefused(user)).toBe(false);
  });

  test("a sub-agent's halt is its own, and so is a conversation's", () => {
    const user = newUser();
    repeat(user, "claude", 3, { agent_id: "helper" });
    expect(isRefused(user, { agent_id: "helper" })).toBe(true);
    expect(isRefused(user, { agent_id: "other" })).toBe(false);
    expect(isRefused(user)).toBe(false);
    expect(isRefused(user, { agent_id: "helper", session_id: "two" })).toBe(false);
  });

  test("a hook for the user and one for the project do not count a step twice", () => {
    const user = newUser();
    const { after } = shellCall("ls", "a.txt");
    expect(user.send("claude", after, QUICK)).toEqual({});
    expect(user.send("claude", after, [...QUICK, "--user"])).toEqual({});
  });

  test("compaction lets the agent read again", () => {
    const user = newUser();
    repeat(user, "claude", 2);
    expect(user.send("claude", { hook_event_name: "PostCompact" })).toEqual({});
    expect(repeat(user, "claude", 1)).toEqual({});
    expect(isRefused(user)).toBe(false);
  });

  test("a model that another hook keeps sending back to say the same is halted", () => {
    const user = newUser();
    const reply = (stop_hook_active) =>
      user.send(
        "claude",
        { hook_event_name: "Stop", last_assistant_message: "It is done.", stop_hook_active },
        QUICK,
      );
    expect([false, false, false, true, true].map(reply)).toEqual([{}, {}, {}, {}, {}]);
    expect(reply(true)).toMatchObject({ continue: false });
  });
});

describe("a result that the client did not send", () => {
  test.each(["claude", "codex", "copilot", "qwen"])("is never an equal one: %s", (client) => {
    const user = newUser();
    const { tool_response, ...unseen } = shellCall("./poll").after;
    expect([1, 2, 3].map(() => user.send(client, unseen, QUICK))).toEqual([{}, {}, {}]);
  });

  test("nor is such a reply", () => {
    const user = newUser();
    const reply = { hook_event_name: "Stop", stop_hook_active: true };
    expect([1, 2, 3].map(() => user.send("claude", reply, QUICK))).toEqual([{}, {}, {}]);
  });
});

describe("options", () => {
  test("--observe tells the person, and neither tells the model nor stops it", () => {
    const user = newUser();
    const flags = [...QUICK, "--observe"];
    const said = (words) => ({ systemMessage: expect.stringContaining(`Would have ${words}`) });
    expect(repeat(user, "claude", 2, { flags })).toEqual(said("warned"));
    expect(repeat(user, "claude", 1, { flags })).toEqual(said("halted"));
    expect(user.send("claude", shellCall("ls").before, flags)).toEqual({});
  });

  test("--config sets the limits", () => {
    const user = newUser();
    const config = { version: 1, rules: { "identical-call": { warnCalls: 2 } } };
    writeFileSync(join(user.project, "limits.json"), JSON.stringify(config));
    const flags = ["--config", "limits.json", "--preset", "strict"];
    expect(repeat(user, "claude", 2, { flags })).toEqual(advice("PostToolUse"));
  });
});
