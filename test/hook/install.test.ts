import { execFileSync, spawnSync } from "node:child_process";
import {
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, relative } from "node:path";
import { describe, expect, test } from "vitest";
import { BIN, newUser, PACKAGE, prompt } from "./support.js";

function put(file, content, options = {}) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content, options);
  return file;
}

const commandIn = (file) =>
  Object.values(JSON.parse(readFileSync(file, "utf8")).hooks)[0][0].hooks[0].command;

/** Runs an installed command as a client would, and expects it to start a conversation's state. */
function expectToRun(user, command, cwd = user.project, variables = {}) {
  const input = JSON.stringify(prompt("Hi", { session_id: "one" }));
  const env = { ...user.env, ...variables };
  const { status, stdout, stderr } = spawnSync("sh", ["-c", command], { cwd, env, input });
  expect(`${status}${stdout}${stderr}`).toBe("0");
  expect(user.stateFiles()).toHaveLength(1);
}

/** Lays the built package out as npm would in `folder`, and gives the path of its command. */
function installPackage(folder) {
  const copy = join(folder, "node_modules/loopbrake");
  const filter = (path) => !/\.map$|\.d\.ts$|dist.(cjs|workerd)$/.test(path);
  for (const name of ["package.json", "dist"]) {
    cpSync(join(PACKAGE, name), join(copy, name), { recursive: true, filter });
  }
  symlinkSync(join(PACKAGE, "node_modules"), join(copy, "node_modules"));
  return join(copy, relative(PACKAGE, BIN));
}

describe.each([
  ["claude", ".claude/settings.json", ".claude", "CLAUDE_CONFIG_DIR", "settings.json"],
  ["codex", ".codex/hooks.json", ".codex", "CODEX_HOME", "hooks.json"],
  ["gemini", ".gemini/settings.json", ".gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"],
  [
    ...["opencode", ".opencode/plugins/loopbrake.js", ".config/opencode"],
    ...["XDG_CONFIG_HOME", "opencode/plugins/loopbrake.js"],
  ],
])("%s", (client, projectFile, userFolder, variable, movedFile) => {
  test("is installed in a project and taken out again, each twice", () => {
    const user = newUser();
    const file = join(user.project, projectFile);
    const said = (verb) => user.run(["hook", verb, client]).stdout;
    expect(said("install")).toContain(`is now in ${file}`);
    expect(said("install")).toContain(`is already in ${file}`);
    expect(said("uninstall")).toContain("is no longer in");
    expect(said("uninstall")).toContain("is not in");
    expect([readdirSync(user.project), readdirSync(user.home)]).toEqual([[], []]);
  });

  test(`is installed for the user, wherever ${variable} says`, () => {
    const user = newUser();
    user.run(["hook", "install", client, "--user"]);
    expect(existsSync(join(user.home, projectFile.replace(/^[^/]+/, userFolder)))).toBe(true);
    user.env[variable] = join(user.root, "moved");
    user.run(["hook", "install", client, "--user"]);
    expect(existsSync(join(user.root, "moved", movedFile))).toBe(true);
    expect(readdirSync(user.project)).toEqual([]);
  });

  test.each(['{"hooks": ', Buffer.from('{"a": "caf\xe9"}', "latin1")])(
    "leaves a file that it cannot read as it is, and names it (%#)",
    (content) => {
      const user = newUser();
      const file = put(join(user.project, projectFile), content);
      for (const verb of ["install", "uninstall"]) {
        const { status, stderr } = user.run(["hook", verb, client]);
        expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(file) });
      }
      expect(readFileSync(file)).toEqual(Buffer.from(content));
    },
  );
});

test("Codex's user is told to approve the hook", () => {
  expect(newUser().run(["hook", "install", "codex"]).stdout).toContain("/hooks");
});

test.each([
  [["install", "cursor"], /claude, codex, gemini, opencode/],
  [["install", "claude", "--set", "nothing=off"], /nothing/],
  [["install", "claude", "--config", "absent.json"], /absent\.json/],
  [["clade"], /unknown command 'clade'/],
])("hook %j is refused, and writes nothing", (args, complaint) => {
  const user = newUser();
  expect(user.run(["hook", ...args])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(complaint),
  });
  expect(readdirSync(user.project)).toEqual([]);
});

test("settings behind a link keep the link, their mode and another tool's hook", () => {
  const user = newUser();
  const hooks = ["node other/dist/cli.cjs hook claude", "make && loopbrake hook claude"].map(
    (command) => ({ type: "command", command }),
  );
  const text = JSON.stringify({ hooks: { Stop: [{ hooks }] } }, null, 2);
  const real = put(join(user.root, "dotfiles/claude.json"), text, { mode: 0o600 });
  const link = join(user.project, ".claude/settings.json");
  mkdirSync(dirname(link));
  symlinkSync(real, link);
  user.run(["hook", "install", "claude"]);
  expect(JSON.parse(readFileSync(real, "utf8")).hooks.Stop).toMatchObject([{ hooks }, {}]);
  user.run(["hook", "uninstall", "claude"]);
  expect(readFileSync(real, "utf8")).toBe(text);
  expect(lstatSync(link).isSymbolicLink()).toBe(true);
  expect(statSync(real).mode & 0o777).toBe(0o600);
});

describe("the installed command", () => {
  test("runs from a path that a shell would mangle, and any copy can take it out", () => {
    const user = newUser();
    const bin = installPackage(join(user.root, `R&D "it's" $HOME \`x\``));
    put(join(user.project, "my limits.json"), '{"version": 1}');
    const { stdout } = user.run(
      ["hook", "install", "claude", "--config", "my limits.json"],
      "",
      bin,
    );
    expect(stdout).toContain("names a path on this machine");
    const command = commandIn(join(user.project, ".claude/settings.json"));
    expectToRun(user, command, user.home, { CLAUDE_PROJECT_DIR: user.project });
    expect(user.run(["hook", "uninstall", "claude"]).stdout).toContain("no longer");
  });

  test("outlasts the npx cache that it was installed from", () => {
    const user = newUser();
    const cache = join(user.home, ".npm/_npx/0a1b");
    user.run(["hook", "install", "codex"], "", installPackage(cache));
    rmSync(cache, { recursive: true });
    expectToRun(user, commandIn(join(user.project, ".codex/hooks.json")));
  });

  test.each([
    ["claude", ".claude/settings.json"],
    ["codex", ".codex/hooks.json"],
  ])("works in another checkout, from any of its folders: %s", (client, file) => {
    const user = newUser();
    execFileSync("git", ["init", "--quiet"], { cwd: user.project, env: user.env });
    put(join(user.project, "config/limits.json"), '{"version": 1}');
    const args = ["hook", "install", client, "--config", "config/limits.json"];
    expect(user.run(args, "", installPackage(user.project)).stdout).not.toContain("this machine");
    const other = join(user.root, "another checkout");
    renameSync(user.project, other);
    const command = commandIn(join(other, file));
    expectToRun(user, command, join(other, "config"), { CLAUDE_PROJECT_DIR: other });
  });
});
