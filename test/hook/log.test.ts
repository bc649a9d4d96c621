import { appendFileSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { newUser, put, QUICK, shellCall } from "./support.js";

const logFile = (user) => join(user.home, ".local/state/loopbrake/log.jsonl");

const loop = (user, command = "ls", flags = []) =>
  [1, 2, 3, 4].map(() =>
    user.send("codex", shellCall(command, "a.txt").after, [...QUICK, ...flags]),
  );

const entriesOf = (user, ...flags) =>
  (user.run(["hook", "log", "--json", ...flags]).stdout.match(/.+/g) ?? []).map((line) =>
    JSON.parse(line),
  );

const entry = (time) =>
  `${JSON.stringify({ version: 1, time, project: "/p", action: "warn", rule: "r", enforced: true })}\n`;

test("each warning and halt is listed once, for its owner alone", () => {
  const user = newUser();
  expect(user.run(["hook", "log"]).stdout).toContain("found nothing");
  loop(user);
  const common = {
    client: "codex",
    project: user.project,
    rule: "identical-call",
    call: "Bash ls",
  };
  expect(entriesOf(user)).toMatchObject([
    { ...common, action: "warn", enforced: true },
    { ...common, action: "stop", enforced: true },
  ]);
  expect(user.run(["hook", "log"]).stdout).toMatch(
    /^[\d-]{10} [\d:]{8} {2}warning {2}.+\n.+ halt {5}identical-call {2}.+a project {2}Bash ls\n$/,
  );
  expect(statSync(logFile(user)).mode & 0o777).toBe(0o600);
});

test("so is what was only observed, and a call is shown as short, plain text", () => {
  const user = newUser();
  loop(user, `echo \u001b[2J\n${"x".repeat(9000)}`, ["--observe"]);
  const { stdout } = user.run(["hook", "log"]);
  expect(stdout).toMatch(/halt \(observed\) .+ Bash echo \\u001b\[2J\\nx{100,200}…\n$/);
  expect(user.run(["hook", "allow"]).stderr).toContain("no call on record");
});

test("with `redact` it holds nothing of a call", () => {
  const user = newUser();
  put(join(user.project, "loopbrake.json"), '{"redact": true}');
  loop(user, "login hunter2");
  expect(entriesOf(user)).toHaveLength(2);
  expect(readFileSync(logFile(user), "utf8")).not.toContain("hunter2");
});

test("--since takes a span, or a date where the user is", () => {
  const user = newUser({ TZ: "Asia/Tokyo" });
  const hoursAgo = (hours) => new Date(Date.now() - hours * 3_600_000).toISOString();
  put(logFile(user), ["2020-01-01T16:00:00Z", hoursAgo(30), hoursAgo(1)].map(entry).join(""));
  const counts = ["30m", "2h", "2d", "2020-01-02", "2020-01-03"].map(
    (since) => entriesOf(user, "--since", since).length,
  );
  expect(counts).toEqual([0, 1, 2, 3, 2]);
  expect(user.run(["hook", "log", "--since", "7"])).toMatchObject({ status: 2, stdout: "" });
});

test("past a mebibyte the oldest entries go", () => {
  const user = newUser();
  put(logFile(user), entry("2020-01-01T00:00:00Z").repeat(12_000));
  loop(user);
  expect(statSync(logFile(user)).size).toBeLessThanOrEqual(1024 * 1024);
  expect(user.run(["hook", "log", "--since", "1h"])).toMatchObject({
    stderr: "",
    stdout: expect.stringContaining("halt"),
  });
});

test("a damaged line is counted, and costs no other", () => {
  const user = newUser();
  appendFileSync(put(logFile(user), entry("2020-01-01T00:00:00Z")), '{"version":1,"ti');
  loop(user);
  expect(entriesOf(user)).toHaveLength(3);
  expect(user.run(["hook", "log"]).stderr).toContain("could not be read: 1");
});

test("a log that cannot be written costs no halt", () => {
  const user = newUser();
  mkdirSync(logFile(user), { recursive: true });
  expect(loop(user).at(-1).systemMessage).toContain("Stopped.");
});
