import { chmodSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inflateSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { folderWith } from "../scan/files.js";
import { failingStep, readingStep, times } from "../scan/made-up.js";
import { jsonLines } from "../transcripts/samples.js";
import { loopbrake } from "./command.js";

const RUNS = jsonLines(times(80, (index) => ({ text: `Answer ${index}.` })));

const COMMANDS = {
  scan: ["scan", "--html"],
  calibrate: ["calibrate", "--false-stops=5%", "--sweep=period.stopCopies=4", "--out"],
};

describe.each(Object.entries(COMMANDS))("the output of %s", (_, command) => {
  test.each([
    ["a transcript", RUNS],
    ["a record that would pass for options", '{"prompt": "Say hi"}\n'],
    ["someone's own page", "<!doctype html>\n<title>Notes</title>"],
    ["a project's manifest", '{"name": "app", "version": 1}'],
  ])("does not replace %s", (_, content) => {
    const cwd = folderWith({ "a.jsonl": content, "b.jsonl": RUNS });
    expect(loopbrake([...command, "a.jsonl", "b.jsonl"], { cwd })).toEqual({
      status: 2,
      stdout: "",
      stderr: expect.stringMatching(/^loopbrake: --\w+ a\.jsonl: that file is not .* left alone/),
    });
    expect(readFileSync(join(cwd, "a.jsonl"), "utf8")).toBe(content);
  });

  test("replaces an empty file, and then its own", () => {
    const cwd = folderWith({ out: "", runs: RUNS });
    const write = (...flags) => {
      expect(loopbrake([...command, "out", "runs", ...flags], { cwd }).status).toBe(0);
      return readFileSync(join(cwd, "out"), "utf8");
    };
    expect(write("--set=drift=off")).not.toBe(write());
  });
});

test.each([[[]], [["--no-config"]]])("calibrate %j keeps a config's models and tools", (flags) => {
  const kept = {
    models: { "qwen*": { preset: "strict" } },
    tools: { "*(./migrate.sh)": { allowCalls: 100 } },
  };
  const cwd = folderWith({ runs: RUNS, "loopbrake.json": JSON.stringify({ version: 1, ...kept }) });
  const { stderr } = loopbrake([...COMMANDS.calibrate, "loopbrake.json", "runs", ...flags], {
    cwd,
  });
  expect(stderr).toContain("Wrote loopbrake.json");
  expect(JSON.parse(readFileSync(join(cwd, "loopbrake.json"), "utf8"))).toEqual({
    version: 1,
    ...kept,
  });
});

test("calibrate keeps a file's allowances beside the tools of the config that it starts from", () => {
  const configOf = (tool) => JSON.stringify({ version: 1, tools: { [tool]: { allowCalls: 9 } } });
  const cwd = folderWith({ runs: RUNS, old: configOf("*(a)"), start: configOf("b") });
  loopbrake([...COMMANDS.calibrate, "old", "runs", "--config", "start"], { cwd });
  const { tools } = JSON.parse(readFileSync(join(cwd, "old"), "utf8"));
  expect(Object.keys(tools)).toEqual(["*(a)", "b"]);
});

describe("a report", () => {
  const secret = { ...readingStep(1), args: { path: ".env" }, result: "KEY=hunter2" };
  const runs = jsonLines([{ steps: [secret] }, { steps: times(40, () => failingStep) }]);

  const textOf = (...flags) => textOfReport({ runs }, flags);

  function textOfReport(files, flags = []) {
    const cwd = folderWith(files);
    loopbrake(["scan", "runs", "--html", "out", ...flags], { cwd });
    return readFileSync(join(cwd, "out"), "utf8").replace(/data-packed="(.*?)"/g, (_, packed) =>
      inflateSync(Buffer.from(packed, "base64")),
    );
  }

  test("holds the text of a run with no finding only under --all", () => {
    expect(textOf()).toContain(failingStep.result);
    expect(textOf()).not.toMatch(/hunter2|\.env/);
    expect(textOf("--all")).toContain("KEY=hunter2");
  });

  test("leaves out the text of a model whose own options say redact, and no other's", () => {
    const dump = (model, word) => ({
      ...{ format: "loopbrake-dump", version: 1, model, lane: "t" },
      lanes: [{ lane: "t", channel: "text", text: `The ${word} is in the drawer. `.repeat(400) }],
    });
    const text = textOfReport({
      runs: jsonLines([dump("private-1b", "passport"), dump("open-1b", "teaspoon")]),
      "loopbrake.json": JSON.stringify({ models: { "private-*": { redact: true } } }),
    });
    expect(text).toContain("teaspoon is in the drawer. The teaspoon");
    expect(text).not.toContain("passport");
    expect(text.match(/data-status="stop/g)).toHaveLength(2);
  });

  test("is for its owner alone, even where the one before it was not", () => {
    const cwd = folderWith({ runs });
    const modeAfterScan = () => {
      loopbrake(["scan", "runs", "--html", "out"], { cwd });
      return statSync(join(cwd, "out")).mode & 0o777;
    };
    expect(modeAfterScan()).toBe(0o600);
    chmodSync(join(cwd, "out"), 0o644);
    expect(modeAfterScan()).toBe(0o600);
  });
});
