import {
  chownSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { commandIn, installPackage, newUser, put } from "./support.js";

describe.each([
  ["claude", ".claude/settings.json", ".claude", "CLAUDE_CONFIG_DIR", "settings.json"],
  ["codex", ".codex/hooks.json", ".codex", "CODEX_HOME", "hooks.json"],
  ["copilot", ".github/hooks/loopbrake.json", ".copilot", "COPILOT_HOME", "hooks/loopbrake.json"],
  ["qwen", ".qwen/settings.json", ".qwen", "QWEN_HOME", "settings.json"],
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
  [["install", "cursor"], /claude, codex, copilot, gemini, opencode, qwen/],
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
  const hooks = ["node other/dist/cli.cjs hook claude", "loopbrake hook codex"].map((command) => ({
    type: "command",
    command,
  }));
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

test.runIf(process.geteuid?.() === 0)("settings keep their owner", () => {
  const user = newUser();
  const file = put(join(user.project, ".claude/settings.json"), '{"model": "m"}');
  chownSync(file, 1234, 5678);
  for (const verb of ["install", "uninstall"]) {
    expect(user.run(["hook", verb, "claude"]).status).toBe(0);
    expect(statSync(file)).toMatchObject({ uid: 1234, gid: 5678 });
  }
});

describe("whose command it is", () => {
  function settingsWith(user, command) {
    const hooks = { PreToolUse: [{ hooks: [{ type: "command", command }] }] };
    return put(join(user.project, ".claude/settings.json"), JSON.stringify({ hooks }, null, 2));
  }

  const installed = (user) => {
    user.run(["hook", "install", "claude"]);
    return commandIn(join(user.project, ".claude/settings.json"));
  };

  const SCRIPT = '"$CLAUDE_PROJECT_DIR/node_modules/loopbrake/dist/cli.cjs"';

  test.each([
    () => "npx loopbrake hook claude",
    () => "npx loopbrake hook claude && ./audit.sh",
    () => "make && loopbrake hook claude",
    () => `DEBUG=1 node ${SCRIPT} hook claude`,
    () => `node ${SCRIPT} hook claude | tee -a audit.log`,
    () => `node ${SCRIPT} hook claude\n./audit.sh`,
    () => `node ${SCRIPT} hook claude --config "$(./limits.sh)"`,
    (user) => `./audit.sh; ${installed(user)}`,
    (user) => installed(user).replace(" ; exit", " && ./audit.sh ; exit"),
  ])("a person's own is kept, and no second hook joins it (%#)", (write) => {
    const user = newUser();
    const command = write(user);
    const file = settingsWith(user, command);
    const before = readFileSync(file, "utf8");
    expect(user.run(["hook", "install", "claude"]).stdout).toContain(
      "your own runs it on PreToolUse",
    );
    const { PreToolUse, PostToolUse } = JSON.parse(readFileSync(file, "utf8")).hooks;
    expect([PreToolUse, PostToolUse]).toMatchObject([[{ hooks: [{ command }] }], [{}]]);
    user.run(["hook", "uninstall", "claude"]);
    expect(readFileSync(file, "utf8")).toBe(before);
  });

  test.each([
    () => `node ${SCRIPT} hook claude`,
    () =>
      `node ${SCRIPT} hook claude --config "$CLAUDE_PROJECT_DIR/a b.json" --set drift=off --observe`,
    () => 'node "/gone/R&D \\"a\\" \\$b/node_modules/loopbrake/dist/cli.cjs" hook claude --user',
    (user) => {
      put(join(user.root, "a-clone/package.json"), '{"name": "loopbrake"}');
      return `node ${user.root}/a-clone/dist/cli.cjs hook claude --preset strict`;
    },
  ])("one that was installed with no launcher is replaced, or taken out (%#)", (write) => {
    const user = newUser();
    const file = settingsWith(user, write(user));
    expect(installed(user)).toMatch(/^node -e /);
    expect(JSON.parse(readFileSync(file, "utf8")).hooks.PreToolUse).toHaveLength(1);
    settingsWith(user, write(user));
    user.run(["hook", "uninstall", "claude"]);
    expect(existsSync(file)).toBe(false);
  });

  test("any copy takes out what another installed", () => {
    const user = newUser();
    user.run(["hook", "install", "claude"], "", installPackage(user.project));
    expect(user.run(["hook", "uninstall", "claude"]).stdout).toContain("no longer");
  });
});

test("Copilot CLI's file has a version, and a person's entry in it stays", () => {
  const user = newUser();
  const file = join(user.project, ".github/hooks/loopbrake.json");
  user.run(["hook", "install", "copilot"]);
  const settings = JSON.parse(readFileSync(file, "utf8"));
  const theirs = { type: "command", bash: "./audit.sh" };
  settings.hooks.PreToolUse.push(theirs);
  put(file, JSON.stringify(settings));
  user.run(["hook", "uninstall", "copilot"]);
  expect(JSON.parse(readFileSync(file, "utf8"))).toEqual({
    version: 1,
    hooks: { PreToolUse: [theirs] },
  });
});
