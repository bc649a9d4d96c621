import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { ProgressLine } from "../../src/cli/progress.js";
import { fileWith, folderWith } from "../scan/files.js";
import { BLOCK, failingStep, looping, prose, SHORT_COPIES, times } from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { CLI, loopbrake } from "./command.js";

describe("the command", () => {
  test("gives its version and its help", () => {
    expect(loopbrake(["--version"]).stdout.trim()).toBe(
      JSON.parse(readFileSync("package.json", "utf8")).version,
    );
    expect(loopbrake(["--help"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("calibrate"),
    });
    expect(loopbrake(["help", "--help"]).status).toBe(0);
    expect(loopbrake(["help", "scan"])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("--html"),
    });
  });

  test.each([
    [[], "Usage: loopbrake"],
    [["scna"], "unknown command 'scna' (did you mean scan?); see loopbrake --help"],
    [["help", "scna"], "Usage: loopbrake"],
    [["scan", "--jsn"], "'--jsn' (did you mean --json?); see loopbrake scan --help"],
    [["scan", "--key=secret"], "unknown option '--key'; see"],
    [["scan", "-v"], "unknown option '-v'"],
    [["scan", "a.txt", "--html"], "'--html <file>' argument missing"],
    [["scan", "a.txt", "--html", "--json"], "'--html <file>' argument missing"],
    [["scan", "missing"], "missing: no such file or directory"],
    [["scan", "a.txt", "--html", "a.txt"], "that file is also an input"],
    [["scan", "a.txt", "--html", "no/report.html"], "--html no/report.html: no such file"],
  ])("exits with 2 for %j", (args, message) => {
    const { status, stderr } = loopbrake(args, { cwd: folderWith({ "a.txt": "a" }) });
    expect({ status, stderr }).toEqual({ status: 2, stderr: expect.stringContaining(message) });
  });

  test("takes a flag's value after = too, and paths that look like flags after --", () => {
    const cwd = folderWith({ "--html": "a", "-b": "b", "-c": "{}" });
    const { status, stdout } = loopbrake(["scan", "--config=-c", "--", "--html", "-b"], { cwd });
    expect([status, stdout]).toEqual([0, expect.stringContaining("2 files")]);
  });

  test("is quiet when its reader leaves, and keeps its exit code", async () => {
    const file = fileWith(jsonLines([...times(5000, () => ({ text: "a" })), { text: looping() }]));
    const child = spawn(process.execPath, [CLI, "scan", "--json", file]);
    child.stdout.once("data", () => child.stdout.destroy());
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [1, null]]);
  });
});

describe("scan", () => {
  test("says which rule stops the example, where, and what that saves", () => {
    const { status, stdout } = loopbrake(["scan", "examples/loop.txt"]);
    expect(status).toBe(1);
    expect(stdout).toMatch(
      /stop +period: starts at byte \d+, period 203 bytes, \d+ copies, stopped at byte/,
    );
    expect(stdout).toMatch(/sample +".*Thursday/);
    expect(stdout).toMatch(/saved +[\d,]+ of [\d,]+ bytes/);
  });

  test("exits with 0 for healthy text on standard input", () => {
    const { status, stdout } = loopbrake(["scan"], { input: gzipSync(prose(1, 9000)) });
    expect({ status, stdout }).toEqual({
      status: 0,
      stdout: expect.stringContaining("0 of 1 run"),
    });
  });

  test("says that an empty input is empty", () => {
    expect(loopbrake(["scan"])).toMatchObject({
      status: 0,
      stderr: "loopbrake: (standard input): it is empty\n",
    });
  });

  test("leaves its own report and config out of a folder", () => {
    const cwd = folderWith({ "a.txt": "a", "config.json": "{}" });
    loopbrake(["scan", "--html", "report.html"], { cwd, input: looping() });
    const { status, stdout } = loopbrake(
      ["scan", ".", "--html", "report.html", "--config", "config.json"],
      { cwd },
    );
    expect({ status, stdout }).toEqual({
      status: 0,
      stdout: expect.stringContaining("1 file: 1 run"),
    });
  });

  test("reports a bad line, scans the rest, and sums up in JSON", () => {
    const records = [
      { id: "g", label: "loop", text: looping() },
      { steps: times(40, () => failingStep) },
    ];
    const cwd = folderWith({ "a.jsonl": `${jsonLines(records)}{"text": "cu` });
    const { status, stdout, stderr } = loopbrake(["scan", "--json", "."], { cwd });
    expect({ status, stderr }).toEqual({
      status: 2,
      stderr: "loopbrake: a.jsonl:3: the JSON is cut off\n",
    });
    expect(JSON.parse(stdout)).toMatchObject({
      version: 1,
      runs: [
        { line: 1, id: "g", kind: "generation" },
        { line: 2, kind: "agent" },
      ],
      problems: [{ file: "a.jsonl", line: 3 }],
      summary: {
        ...{ files: 1, runs: 2, stopped: 2, passes: 41, steps: 40, stalls: { "no-gradient": 1 } },
        labels: [{ label: "loop", runs: 1, stopped: 1 }],
      },
    });
  });

  test.each([
    [{ finish_reason: "length" }, 1, "The model went on until its token limit."],
    [{}, 0, "The record does not say whether the model ended by itself."],
  ])("of a short loop with %j exits with %i", (fields, code, ending) => {
    const input = jsonLines([{ text: looping(SHORT_COPIES), ...fields }]);
    const { status, stdout } = loopbrake(["scan"], { input });
    expect(status).toBe(code);
    expect(stdout).toMatch(/loop +ends in a loop, by period: starts at byte/);
    expect(stdout).toContain(ending);
    expect(stdout).toContain("Stopped   0 of 1 run\n");
    expect(stdout).toContain(`1 other run ends in a loop, ${code} known to be cut off`);
  });

  test("prints flags with which a stopped run passes", () => {
    const input = jsonLines([{ text: looping() }]);
    const [, flags] = /to allow +(.*)/.exec(loopbrake(["scan"], { input }).stdout);
    expect(loopbrake(["scan", ...flags.split(" ")], { input }).status).toBe(0);
  });

  test("of dumps gives the saving in whole replies, and names those that recovered", () => {
    const dump = (request, text, ending) => ({
      ...{ format: "loopbrake-dump", version: 1, request, ending },
      lanes: [{ lane: "0", channel: "text", text }],
    });
    const dumps = [
      dump("endless", looping(4000), "token-limit"),
      dump("got-out", `${looping()}So, 7.`, "finished"),
      dump("cut", looping()),
    ];
    const scan = (...flags) => loopbrake(["scan", ...flags], { input: jsonLines(dumps) }).stdout;
    const { runs, summary } = JSON.parse(scan("--json"));
    const { offset } = runs[0].findings.at(-1).evidence;
    const saved = dumps.map(({ lanes }) => lanes[0].text.length - offset);
    expect(runs.map((run) => run.savedBytes)).toEqual(saved);
    expect(summary).toMatchObject({ recovered: 1, recoveredBytes: saved[1], stoppedLive: 1 });
    expect(scan()).toMatch(/\nRecovered 1 of the 3 stopped.*\n +\(standard input\):2 got-out\n$/);
  });

  test("judges a dump under its model's options, and counts the answer after its reasoning", () => {
    const lanes = [
      { lane: "r", channel: "reasoning", text: prose(1, 100) },
      { lane: "t", channel: "text", text: "Seven." },
    ];
    const dump = (model) => ({
      format: "loopbrake-dump",
      version: 1,
      model,
      ending: "finished",
      lane: "r",
      lanes,
    });
    const config = { models: { "small-*": { rules: { "pass-budget": { maxBytes: 49 } } } } };
    const cwd = folderWith({ "loopbrake.json": JSON.stringify(config) });
    const input = jsonLines(["small-1b", "large"].map(dump));
    expect(JSON.parse(loopbrake(["scan", "--json"], { cwd, input }).stdout).runs).toMatchObject([
      { recovered: true, savedBytes: 50 + "Seven.".length },
      { stopped: false },
    ]);
  });

  test("finds the project's config from a folder within it, and says so", () => {
    const config = JSON.stringify({ rules: { "pass-budget": { maxBytes: 10 } } });
    const files = {
      ".git/HEAD": "",
      "loopbrake.json": config,
      "logs/a": prose(1, 99),
      other: "{}",
    };
    const cwd = join(folderWith(files), "logs");
    expect(loopbrake(["scan", "a"], { cwd })).toMatchObject({
      status: 1,
      stderr: "loopbrake: using the settings in ../loopbrake.json\n",
    });
    for (const flag of ["--no-config", "--config=../other"])
      expect(loopbrake(["scan", "a", flag], { cwd })).toMatchObject({ status: 0, stderr: "" });
  });

  test("applies a limit to the channel that it is told", () => {
    const scan = (...flags) =>
      loopbrake(["scan", "--set", "pass-budget.maxBytes.reasoning=1KiB", ...flags], {
        input: prose(1, 2000),
      });
    expect(scan().status).toBe(0);
    expect(scan("--channel", "reasoning").stdout).toContain("pass-budget: reasoning, stopped");
  });

  test.each([[[]], [["--json"]]])("never prints a control character raw with %j", (flags) => {
    const hostile = "\x1b[2J\x9b\u202e\x07";
    const record = { id: hostile, label: hostile, text: looping(400, hostile + BLOCK) };
    const cwd = folderWith({ [hostile]: `${jsonLines([record])}{` });
    const { stdout, stderr } = loopbrake(["scan", ".", ...flags], { cwd });
    expect(stdout).toContain("\\u001b[2J\\u009b\\u202e");
    expect(stdout + stderr).toMatch(/^[ -~\n]+$/);
  });
});

test("progress shows only on a terminal, and only once the work has taken a while", () => {
  const { isTTY } = process.stderr;
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    write.mockRestore();
    process.stderr.isTTY = isTTY;
  });
  const progress = new ProgressLine();
  const update = (onTerminal, status) => {
    process.stderr.isTTY = onTerminal;
    progress.update(() => status);
  };
  update(true, "too soon");
  vi.advanceTimersByTime(1000);
  update(false, "in a pipe");
  update(true, "3 files");
  progress.clear();
  expect(write.mock.calls.flat()).toEqual(["\r\x1b[K3 files", "\r\x1b[K"]);
});
