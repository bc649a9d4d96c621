import { execFile, spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(
  PACKAGE,
  JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8")).bin.loopbrake,
);

/** A user with an empty home folder and an empty project, and the command as they would run it. */
export function newUser(variables = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "hook-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const [home, project, temporary] = ["home", "a project", "tmp"].map((name) => join(root, name));
  for (const folder of [home, project, temporary]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home, TMPDIR: temporary, ...variables };
  const options = { cwd: project, env, encoding: "utf8" };
  const conversations = join(home, ".local/state/loopbrake/conversations");
  const textOf = (input) => JSON.stringify({ session_id: "one", ...input });

  return {
    ...{ root, home, project, env, conversations },
    stateFiles: () =>
      readdirSync(conversations)
        .filter((name) => name.endsWith(".json"))
        .map((name) => join(conversations, name)),
    run: (args, input = "", bin = BIN) =>
      spawnSync(process.execPath, [bin, ...args], { ...options, input }),
    /** Sends one event, or raw text, and gives the hook's output. It must exit with 0. */
    send(client, input, flags = []) {
      const text = typeof input === "string" ? input : textOf(input);
      const { status, stdout } = this.run(["hook", client, ...flags], text);
      expect(status).toBe(0);
      return stdout ? JSON.parse(stdout) : {};
    },
    /** The same without waiting. The promise has the process as `child`. */
    start(client, input) {
      const running = promisify(execFile)(process.execPath, [BIN, "hook", client], options);
      running.child.stdin.on("error", () => {}).end(textOf(input));
      return running;
    },
  };
}

let calls = 0;

/** The events of one shell call, in the form that Claude Code and Codex share. */
export function shellCall(command, output = "", extra = {}) {
  const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `c${calls++}`, ...extra };
  return {
    before: { ...call, hook_event_name: "PreToolUse" },
    after: { ...call, hook_event_name: "PostToolUse", tool_response: output },
    failure: { ...call, hook_event_name: "PostToolUseFailure", error: output },
    step: { ...call, tool_response: output },
  };
}

export const prompt = (text, extra = {}) => ({
  hook_event_name: "UserPromptSubmit",
  prompt: text,
  ...extra,
});

/** A warning at the second identical result, and a halt at the third. */
export const QUICK = ["--set", "identical-call.warnCalls=2", "--set", "identical-call.stopCalls=3"];
