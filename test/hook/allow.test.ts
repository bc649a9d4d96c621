import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addWorktree, newUser, put, QUICK, shellCall } from "./support.js";

let conversations = 0;

/** Whether a new conversation is halted when it makes one call so many times. */
function isHalted(user, command, { times = 3, flags = [], ...extra } = {}) {
  const session_id = conversations++;
  return Array.from({ length: times }, () => shellCall(command, "Done.", { session_id, ...extra }))
    .map(({ after }) => user.send("codex", after, [...QUICK, ...flags]))
    .some(({ systemMessage }) => systemMessage?.includes("Stopped."));
}

const allow = (user, ...args) => user.run(["hook", "allow", ...args]);

test("the command behind the last halt is spared, and no other, until that is undone", () => {
  const user = newUser();
  const command = "./migrate.sh --step '*' (1)";
  expect([isHalted(user, "ls"), isHalted(user, command)]).toEqual([true, true]);
  expect(allow(user).stdout).toContain(command);
  expect(isHalted(user, command)).toBe(false);
  expect(isHalted(user, "./migrate.sh --step 'two' (1)")).toBe(true);
  expect(allow(user, "--undo").status).toBe(0);
  expect(isHalted(user, command)).toBe(true);
});

test("a call that is no command is spared with those arguments", () => {
  const user = newUser();
  const next = (queue) => ({ tool_name: "mcp__jobs__next", tool_input: { queue } });
  isHalted(user, "", next("mail"));
  allow(user);
  expect([isHalted(user, "", next("mail")), isHalted(user, "", next("fax"))]).toEqual([
    false,
    true,
  ]);
});

test("an allowed command still has a limit", () => {
  const user = newUser();
  allow(user, "npm", "run", "migrate", "--calls", "2");
  expect([4, 5].map((times) => isHalted(user, "npm run migrate", { times }))).toEqual([
    false,
    true,
  ]);
});

test("it holds for a hook with a config of its own", () => {
  const user = newUser();
  put(join(user.project, "limits.json"), '{"version": 1}');
  allow(user, "./migrate.sh");
  expect(isHalted(user, "./migrate.sh", { flags: ["--config", "limits.json"] })).toBe(false);
});

test.each([
  '{"version":1}',
  '{\n  "version": 1\n}\n',
  "{}\n",
  '\uFEFF{\r\n\t"preset": "strict",\r\n\t"tools": {}\r\n}\r\n',
  '{ "tools": { "*(a)": { "category": "action" }, "*(c)": { "allowCalls": 7 } } }',
])("undoing gives back the bytes of %j", (text) => {
  const user = newUser();
  const file = put(join(user.project, "loopbrake.json"), text);
  for (const command of ["a", "b", "a"]) expect(allow(user, command).status).toBe(0);
  const { tools } = JSON.parse(readFileSync(file, "utf8").trim());
  expect(tools).toMatchObject({ "*(a)": { allowCalls: 100 }, "*(b)": { allowCalls: 100 } });
  for (const command of ["b", "a"]) expect(allow(user, "--undo", command).status).toBe(0);
  expect(readFileSync(file, "utf8")).toBe(text);
});

test("from a folder within the project it writes in the root, with or without git", () => {
  const user = newUser();
  user.run(["hook", "install", "claude"]);
  mkdirSync(join(user.project, "src"));
  user.run(["hook", "allow", "ls"], "", undefined, "src");
  expect(existsSync(join(user.project, "loopbrake.json"))).toBe(true);
});

test("a halt in a worktree is allowed from the main checkout", () => {
  const user = newUser();
  const cwd = addWorktree(user.project, join(user.root, "side"));
  expect(isHalted(user, "./migrate.sh", { cwd })).toBe(true);
  expect(allow(user).stdout).toContain(join(user.project, "loopbrake.json"));
  expect(isHalted(user, "./migrate.sh", { cwd })).toBe(false);
});

test.each([
  [[], /halted nothing in this project/],
  [[" "], /empty/],
  [["ls", "--calls", "Infinity"], /--calls Infinity/],
  [["--undo"], /allows nothing/],
  [["--undo", "ls"], /does not allow ls/],
])("%j is refused, whatever was halted elsewhere", (args, complaint) => {
  const user = newUser();
  if (args.length === 0) isHalted(user, "ls", { cwd: user.home });
  expect(allow(user, ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(complaint),
  });
  expect(readdirSync(user.project)).toEqual([]);
});

test.each(['{"tools": ', '{"version": 2}', "[]"])(
  "the config %s is named, and left alone",
  (text) => {
    const user = newUser();
    const file = put(join(user.project, "loopbrake.json"), text);
    expect(allow(user, "ls")).toMatchObject({ status: 2, stderr: expect.stringContaining(file) });
    expect(readFileSync(file, "utf8")).toBe(text);
  },
);
