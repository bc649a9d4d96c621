import { execFile, execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";

export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));
export const BIN = join(
  PACKAGE,
  JSON.parse(readFileSync(`${PACKAGE}/package.json`, "utf8")).bin.loopbrake,
);

/** Copilot CLI's output may take two lines. */
const outputIn = (stdout) =>
  Object.assign({}, ...(stdout.match(/.+/g) ?? []).map((line) => JSON.parse(line)));

export function put(file, content, options = {}) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, options);
  return file;
}

export function commandIn(file) {
  const [entry] = Object.values(JSON.parse(readFileSync(file, "utf8")).hooks)[0];
  return (entry.hooks?.[0] ?? entry).command;
}

/** Lays the built package out as npm would in `folder`, and gives the path of its command. */
export function installPackage(folder) {
  const copy = join(folder, "node_modules/loopbrake");
  const filter = (path) => !/\.map$|\.d\.ts$|dist.(cjs|workerd)$/.test(path);
  for (const name of ["package.json", "dist"]) {
    cpSync(join(PACKAGE, name), join(copy, name), { recursive: true, filter });
  }
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  return join(copy, relative(PACKAGE, BIN));
}

/** Commits all of a project but its packages, and checks that out in a git worktree. */
export function addWorktree(project, worktree) {
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@b.c", ...args], {
      cwd: project,
      env: { PATH: process.env.PATH },
      stdio: "pipe",
    });
  put(join(project, ".gitignore"), "node_modules\n");
  git("init");
  git("add", "--all");
  git("commit", "--message", "First");
  git("worktree", "add", "--detach", worktree);
  return worktree;
}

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
    run: (args, input = "", bin = BIN, folder = ".") =>
      spawnSync(process.execPath, [bin, ...args], {
        ...options,
        cwd: join(project, folder),
        input,
      }),
    /** Runs an installed command on one event, as a client would. It must exit with 0. */
    runInstalled(command, input, { shell = ["sh", "-c"], cwd = project, ...variables } = {}) {
      const [program, ...args] = [...shell, command];
      const settings = { ...options, cwd, env: { ...env, ...variables }, input: textOf(input) };
      const { status, stdout, stderr } = spawnSync(program, args, settings);
      expect(status).toBe(0);
      expect(stderr).toMatch(/^(\[loopbrake\] .+\n)?$/);
      return outputIn(stdout);
    },
    /** Sends one event, or raw text, and gives the hook's output. It must exit with 0. */
    send(client, input, flags = []) {
      const text = typeof input === "string" ? input : textOf(input);
      const { status, stdout } = this.run(["hook", client, ...flags], text);
      expect(status).toBe(0);
      return outputIn(stdout);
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
