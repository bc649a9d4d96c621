import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { LAUNCHER } from "../../../src/hook/setup/launcher.js";
import { BIN, PACKAGE } from "../../hook/support.js";
import { startModel } from "./model.js";

async function startProxy(upstream: string, flags: string[]): Promise<string> {
  const args = [BIN, "proxy", "--upstream", upstream, "--port", "0", ...flags];
  const proxy = spawn(process.execPath, args, { stdio: ["ignore", "pipe", "inherit"] });
  onTestFinished(() => void proxy.kill("SIGKILL"));
  const [firstLine] = await once(createInterface(proxy.stdout), "line");
  return JSON.parse(firstLine).url;
}

/**
 * A real coding agent in an empty project, with an empty home folder and none of this process's
 * variables but PATH. `proxy` holds the flags of a proxy to put before the model.
 */
export async function startConversation(agent, { proxy }: { proxy?: string[] } = {}) {
  if (!existsSync(new URL("../node_modules", import.meta.url))) {
    throw new Error(
      "These tests need the coding agents. Run: npm install --no-save --prefix test/clients",
    );
  }
  const root = mkdtempSync(join(tmpdir(), "agent-"));
  onTestFinished(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const [home, project] = [join(root, "home"), join(root, "my project")];
  const model = await startModel();
  const origin = proxy ? await startProxy(model.origin, proxy) : model.origin;
  for (const folder of [home, project]) mkdirSync(folder);
  for (const [path, content] of Object.entries(agent.homeFiles(origin, project))) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }
  const env = { PATH: process.env.PATH, SHELL: "/bin/bash", HOME: home, PWD: project };
  const options = { cwd: project, env: { ...env, ...agent.env(origin) } };
  execFileSync("git", ["init", "--quiet"], options);
  const begun = new Set<string>();
  const hook = (...args: string[]) =>
    String(execFileSync(process.execPath, [BIN, "hook", ...args], options));

  return {
    project,
    hook,
    installHook: (flags: string[] = []) => hook("install", agent.name, ...flags),
    /** Gives the project its own copy of loopbrake, as `npm install` would. */
    addPackage() {
      mkdirSync(join(project, "node_modules"));
      symlinkSync(PACKAGE, join(project, "node_modules", "loopbrake"));
    },
    /** The lines that the agent's commands have added to the file `log`. */
    log: (folder = project) =>
      readFileSync(join(folder, "log"), { encoding: "utf8", flag: "a+" }).match(/.+/g) ?? [],
    /** A person speaks, and the model follows `script` until the agent's program exits. */
    async turn(prompt: string, script, cwd = project) {
      const passes = model.follow(script);
      const [program, ...args] = agent.command(prompt, begun.has(cwd));
      begun.add(cwd);
      const env = { ...options.env, PWD: cwd };
      const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
      onTestFinished(() => void child.kill());
      const [stdout, stderr, [status]] = await Promise.all([
        text(child.stdout),
        text(child.stderr),
        once(child, "close"),
      ]);
      // Copilot CLI wraps its lines. Gemini CLI quotes a new hook's command, and the message in it.
      const shown = (stdout + stderr).replace(/\s+/g, " ").replaceAll(LAUNCHER, "…");
      return { status, shown, passes };
    },
  };
}
