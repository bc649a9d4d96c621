import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LAUNCHER } from "../../src/hook/setup/launcher.js";
import {
  addWorktree,
  commandIn,
  installPackage,
  newUser,
  prompt,
  put,
  shellCall,
} from "./support.js";

const CONFIG = JSON.stringify({ rules: { "identical-call": { warnCalls: 2 } } });
const PWSH = process.env.PWSH ?? "pwsh";
const QUIET_PWSH = { POWERSHELL_TELEMETRY_OPTOUT: "1", POWERSHELL_UPDATECHECK: "Off" };
const UNGUARDED = expect.stringMatching(/^\[loopbrake\] Not guarding: .+ npm install/);

/** Only a hook that has read CONFIG warns at the second result. */
function expectToGuard(user, command, how = {}) {
  const outputs = [1, 2].map(() => user.runInstalled(command, shellCall("ls", "a.txt").after, how));
  expect(outputs).toEqual([{}, { hookSpecificOutput: expect.anything() }]);
}

/** A project with its own copy of the package, and a hook that is fit to commit. */
function committed(client, file, folder = ".") {
  const user = newUser();
  const bin = installPackage(join(user.project, folder));
  put(join(user.project, folder, "config/limits.json"), CONFIG);
  const args = ["hook", "install", client, "--config", "config/limits.json"];
  expect(user.run(args, "", bin, folder).stdout).not.toContain("this machine");
  return [user, commandIn(join(user.project, folder, file))];
}

test("the launcher is the text by which installed commands are known", () => {
  expect(LAUNCHER).not.toMatch(/["$%!\\`\n]/);
  // If this changes, `isInstalled` must go on knowing the text that had this hash.
  expect(createHash("sha256").update(LAUNCHER).digest("hex").slice(0, 16)).toBe("ff0f212f7d60092a");
});

describe.each([
  ["sh", ["sh", "-c"]],
  ["PowerShell", [PWSH, "-NoProfile", "-Command"]],
])("under %s", (_, shell) => {
  const isMissing = spawnSync(shell[0], [...shell.slice(1), "exit"], {
    env: { ...process.env, ...QUIET_PWSH },
  }).error;

  test.skipIf(isMissing)("it runs from paths that a shell would mangle", () => {
    const user = newUser(QUIET_PWSH);
    const clone = join(user.root, `R&D "it's" $HOME \`x\` 100%25 “é”!`);
    installPackage(user.root);
    renameSync(join(user.root, "node_modules/loopbrake"), clone);
    put(join(user.project, "my $limits.json"), CONFIG);
    const args = ["hook", "install", "claude", "--config", "my $limits.json"];
    expect(user.run(args, "", join(clone, "dist/cli.cjs")).stdout).toContain(
      "a path on this machine",
    );
    const command = commandIn(join(user.project, ".claude/settings.json"));
    expectToGuard(user, command, { shell, cwd: user.home, CLAUDE_PROJECT_DIR: user.project });
    expect(user.run(["hook", "uninstall", "claude"]).stdout).toContain("no longer");
  });

  test.skipIf(isMissing)("with no package it says so once in a conversation", () => {
    const [user, command] = committed("claude", ".claude/settings.json");
    rmSync(join(user.project, "node_modules"), { recursive: true });
    const send = (session_id) =>
      user.runInstalled(command, prompt("Hi", { session_id }), { shell, ...QUIET_PWSH });
    const told = { systemMessage: UNGUARDED };
    expect(["a", "a", "../b"].map(send)).toEqual([told, {}, told]);
  });
});

test("with half a package it tells Copilot CLI's user, in the form that they can see", () => {
  const [user, command] = committed("claude", ".claude/settings.json");
  rmSync(join(user.project, "node_modules/loopbrake/dist/hook.cjs"));
  const output = user.runInstalled(command, prompt("Hi"), { COPILOT_PROJECT_DIR: user.project });
  expect(output).toEqual({ type: "progress", message: UNGUARDED });
});

test("with no Node it holds no client up", () => {
  const [user, command] = committed("copilot", ".github/hooks/loopbrake.json");
  expect(spawnSync("/bin/sh", ["-c", command], { env: { PATH: user.home } }).status).toBe(0);
});

describe.each([
  ["claude", ".claude/settings.json", (root) => ({ cwd: "/", CLAUDE_PROJECT_DIR: root })],
  ["codex", ".codex/hooks.json", (root) => ({ cwd: join(root, "config") })],
])("a committed hook for %s", (client, file, startedIn) => {
  test("works in another checkout", () => {
    const [user, command] = committed(client, file);
    const other = join(user.root, "another checkout");
    renameSync(user.project, other);
    expectToGuard(user, command, startedIn(other));
  });

  test.each([".", "packages/app"])("works in a git worktree, for a project in %s", (folder) => {
    const [user, command] = committed(client, file, folder);
    const worktree = addWorktree(user.project, join(user.root, "a worktree"));
    expectToGuard(user, command, startedIn(join(worktree, folder)));
  });
});

test.each([
  ["the cache of npx", "home/.npm/_npx/0a1b", [], "a project/.codex"],
  ["the project", "a project", ["--user"], "home/.codex"],
])("it outlasts %s that it was installed from", (_, source, flags, settings) => {
  const user = newUser();
  user.run(["hook", "install", "codex", ...flags], "", installPackage(join(user.root, source)));
  rmSync(join(user.root, source, "node_modules"), { recursive: true });
  const command = commandIn(join(user.root, settings, "hooks.json"));
  put(join(user.project, "loopbrake.json"), "{\n,");
  expect(user.runInstalled(command, prompt("Hi")).systemMessage).toContain("at line 2");
  put(join(user.project, "loopbrake.json"), CONFIG);
  expectToGuard(user, command);
});

test("a global copy is run where it is, so that an upgrade reaches the hook", () => {
  const user = newUser();
  user.run(["hook", "install", "codex", "--user"], "", installPackage(join(user.root, "lib")));
  expect(commandIn(join(user.home, ".codex/hooks.json"))).toContain(
    "/lib/node_modules/loopbrake hook",
  );
});
