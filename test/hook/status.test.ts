import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLIENTS } from "../../src/clients/index.js";
import { installPackage, newUser, prompt, put } from "./support.js";

const statusOf = (user) => user.run(["hook", "status"]);

test("with no hook, it says so of each client", () => {
  const { status, stdout } = statusOf(newUser());
  expect([status, stdout.match(/: not installed/g).length]).toEqual([0, CLIENTS.length]);
});

test.each(CLIENTS)(
  "it tries the hook for $title, which is broken once its package goes",
  ({ name, title }) => {
    const user = newUser();
    const config = put(join(user.project, "loopbrake.json"), '{"version": 1}');
    user.run(["hook", "install", name, "--observe"], "", installPackage(user.project));
    expect(statusOf(user)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining(`${title}: installed for this project, working`),
    });
    const { stdout } = statusOf(user);
    const copy = join(user.project, "node_modules/loopbrake");
    for (const fact of [copy, config, "--observe", "not in the last week"])
      expect(stdout).toContain(fact);

    rmSync(copy, { recursive: true });
    const broken = { status: 1, stdout: expect.stringMatching(/broken\n.+\n.+Run npm install/) };
    expect([statusOf(user), statusOf(user)]).toMatchObject([broken, broken]);
  },
);

test("it says when each hook last ran", () => {
  const user = newUser();
  for (const flags of [[], ["--user"]]) user.run(["hook", "install", "claude", ...flags]);
  const haveRun = () =>
    statusOf(user)
      .stdout.match(/last ran .+/g)
      .map((row) => /\d{4}/.test(row));
  user.send("claude", prompt("Hi", { session_id: "elsewhere", cwd: user.home }));
  user.send("claude", prompt("Hi"), ["--user"]);
  expect(haveRun()).toEqual([false, true]);
  user.send("claude", prompt("Hi"));
  expect(haveRun()).toEqual([true, true]);
});

test.each([
  ["a project/loopbrake.json", '{"preset": "lax"}', /loopbrake\.json: preset/],
  ["a project/.claude/settings.json", "{", /not valid JSON/],
  ["home/.local", "", /cannot keep its state/],
])("a fault in %s is named", (path, content, problem) => {
  const user = newUser();
  user.run(["hook", "install", "claude"]);
  put(join(user.root, path), content);
  expect(statusOf(user)).toMatchObject({ status: 1, stdout: expect.stringMatching(problem) });
});

test("a person's own command is shown, and not run", () => {
  const user = newUser();
  const command = "touch ran; loopbrake hook claude";
  const hooks = { Stop: [{ hooks: [{ type: "command", command }] }] };
  put(join(user.project, ".claude/settings.json"), JSON.stringify({ hooks }));
  expect(statusOf(user)).toMatchObject({ status: 0, stdout: expect.stringContaining(command) });
  expect(existsSync(join(user.project, "ran"))).toBe(false);
});
