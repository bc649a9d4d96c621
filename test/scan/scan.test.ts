import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { createStreamGuard } from "../../src/index.js";
import { Excerpt } from "../../src/scan/excerpt.js";
import { chatChunks, jsonLines, SAMPLES, sse } from "../transcripts/samples.js";
import { fileWith, folderWith } from "./files.js";
import {
  BLOCK,
  claudeSession,
  failingStep,
  looping,
  prose,
  readingStep,
  times,
} from "./made-up.js";
import { scanned, scanText } from "./scanned.js";

const scanSteps = (steps, options) => scanText(jsonLines([{ steps }]), options);

function liveStop(text, options) {
  const guard = createStreamGuard(options);
  const { evidence } = guard.push(text);
  guard.close();
  return evidence;
}

describe("a generation", () => {
  test("is stopped where a live guard stops it, and the rest is saved", async () => {
    const text = `${prose(2, 100_000)}${looping(4000)}`;
    const run = await scanText(text);
    const evidence = liveStop(text);
    expect(run.findings.at(-1)).toMatchObject({ action: "stop", evidence });
    expect(run).toMatchObject({
      stopped: true,
      bytes: text.length,
      savedBytes: text.length - evidence.offset,
    });
  });

  test("is stopped though the options only observe", async () => {
    expect((await scanText(looping(), { mode: "observe" })).stopped).toBe(true);
  });

  test("is read on past a broken character", async () => {
    const bytes = Buffer.concat([Buffer.of(0xe2, 0x82), Buffer.from(looping())]);
    expect((await scanText(bytes)).findings.at(-1).evidence).toEqual(liveStop(bytes.toString()));
  });

  test("that loops inside a JSON answer is a loop, and one that is merely cut off is a problem", async () => {
    expect(await scanned([fileWith(`{"why": "${looping()}`)])).toMatchObject([
      { skipped: { line: 1 } },
      { stopped: true },
    ]);
    expect(await scanned([fileWith('{"why": "because')])).toMatchObject([
      { problem: { line: 1 } },
      { stopped: false },
    ]);
  });

  test("in a capture is stopped in a tool's input that never ends", async () => {
    const call = {
      id: "c",
      function: { name: "write", arguments: `{"text":"${BLOCK.repeat(2000)}` },
    };
    const run = await scanText(sse(chatChunks("Writing", [call]).slice(0, -1)));
    expect(run.findings.at(-1)).toMatchObject({
      action: "stop",
      evidence: { channel: "tool-input" },
    });
  });

  test("in a version 1 dump is stopped again", async () => {
    const [run] = await scanned(
      [fileURLToPath(new URL("fixtures/dump-v1.json", import.meta.url))],
      { preset: "strict" },
    );
    expect(run).toMatchObject({ format: "proxy-dump", id: "r1", stopped: true });
  });
});

describe("an agent run", () => {
  const stopAtFive = { rules: { "identical-call": { stopCalls: 5 } } };

  test("saves what lies between a halt and the next user message", async () => {
    const steps = [
      ...times(12, () => ({ ...failingStep, text: "Again" })),
      { user: "Stop" },
      readingStep(1),
    ];
    const perStep = "Again".length + JSON.stringify(failingStep.args).length;
    expect(await scanSteps(steps, stopAtFive)).toMatchObject({
      ...{ steps: 13, passes: 13, haltedAtStep: 5, savedSteps: 7, savedBytes: 7 * perStep },
      stalls: { "no-gradient": 1 },
    });
  });

  test("goes on after one stopped pass, and halts on the second in a row", async () => {
    const steps = (...texts) => texts.map((text, index) => ({ ...readingStep(index), text }));
    const once = await scanSteps(steps("Fine", looping(), "Fine"));
    expect(once).toMatchObject({ stopped: true, savedSteps: 0 });
    expect(once.findings.at(-1)).toMatchObject({ action: "stop", pass: 2 });
    const twice = await scanSteps(steps(looping(), looping(), "Fine"));
    expect(twice.findingsByRule).toMatchObject({ "repeated-stop": 1 });
    expect(twice.savedSteps).toBe(2);
  });

  test("is not halted by equal calls that were issued together", async () => {
    const [call, result] = claudeSession([failingStep]);
    const parts = times(8, (id) => [
      { ...call, message: { ...call.message, content: [{ ...call.message.content[0], id }] } },
      {
        ...result,
        message: {
          ...result.message,
          content: [{ ...result.message.content[0], tool_use_id: id }],
        },
      },
    ]);
    expect(await scanText(jsonLines(parts.flat()), stopAtFive)).toMatchObject({
      steps: 8,
      stopped: false,
    });
  });
});

test.each(Object.entries(SAMPLES))(
  "%s has its steps counted and no finding",
  async (_, [, text, story]) => {
    const goesOn = (line, at) => line.startsWith("note ") && story[at - 1]?.startsWith("text ");
    const steps = story.filter((line, at) => line.startsWith("call ") || goesOn(line, at)).length;
    expect(await scanned([fileWith(text)])).toMatchObject([{ steps, findings: [] }]);
  },
);

describe("a sub-agent is shown under its parent", () => {
  const nested = [{ stopped: false, children: [{ subagent: true, stopped: true }] }];
  const stuck = times(30, () => failingStep);
  const parent = jsonLines(claudeSession([readingStep(1)]));
  const child = jsonLines(claudeSession(stuck, { isSidechain: true, agentId: "a1" }));

  test("in Claude Code, whichever file comes first, and only once", async () => {
    const folder = folderWith({
      "s1.jsonl": parent,
      "s1/subagents/agent-a1.jsonl": child,
      "s1/subagents/agent-a1.meta.json": "{}",
    });
    expect(await scanned([folder])).toMatchObject(nested);
    expect(await scanned([join(folder, "s1.jsonl"), folder])).toMatchObject(nested);
    expect(await scanned([join(folder, "s1.jsonl")])).toMatchObject(nested);
    expect(await scanned([fileWith(parent + child)])).toMatchObject(nested);
  });

  test("in Codex", async () => {
    const rollout = (meta, ...items) =>
      jsonLines([
        { type: "session_meta", payload: meta },
        ...items.map((payload) => ({ type: "response_item", payload })),
      ]);
    const source = { subagent: { thread_spawn: { parent_thread_id: "p" } } };
    const folder = folderWith({
      a: rollout({ id: "c", source }, { role: "assistant", content: looping() }),
      b: rollout({ id: "p" }),
    });
    expect(await scanned([folder])).toMatchObject(nested);
  });

  test("in Gemini CLI", async () => {
    const chat = (header, content) =>
      jsonLines([
        { projectHash: "h", ...header },
        { type: "gemini", content },
      ]);
    const folder = folderWith({
      main: chat({ sessionId: "p" }, "Fine"),
      "p/c": chat({ sessionId: "c", kind: "subagent" }, looping()),
    });
    expect(await scanned([join(folder, "main")])).toMatchObject(nested);
  });

  const atif = (message, trajectory_path) => ({
    schema_version: "ATIF-v1.7",
    steps: [
      {
        source: "agent",
        message,
        observation: { results: [{ subagent_trajectory_ref: [{ trajectory_path }] }] },
      },
    ],
  });

  test("in ATIF, embedded or in a file that even names its parent back", async () => {
    const embedded = { ...atif("Fine"), subagent_trajectories: [atif(looping())] };
    expect(await scanned([fileWith(JSON.stringify(embedded))])).toMatchObject(nested);
    const folder = folderWith({
      a: JSON.stringify(atif("Fine", "b")),
      b: JSON.stringify(atif(looping(), "a")),
    });
    expect(await scanned([join(folder, "a")])).toMatchObject([{ children: [{ children: [] }] }]);
  });

  test("but a transcript cannot lead the scan out of its folder", async () => {
    const folder = folderWith({ "in/a": JSON.stringify(atif("Fine", "../b")), b: looping() });
    expect(await scanned([join(folder, "in/a")])).toMatchObject([{ stopped: false, children: [] }]);
  });
});

describe("a folder", () => {
  test("is walked once in order, past links that go round, packages and pictures", async () => {
    const folder = folderWith({
      "10.txt": "b",
      "9.txt": "a",
      "node_modules/x.txt": "c",
      "z.png": Buffer.alloc(64, "\0\0\x01\0"),
    });
    mkdirSync(join(folder, "sub"));
    symlinkSync(folder, join(folder, "sub/again"));
    expect(await scanned([folder])).toMatchObject([
      { file: join(folder, "9.txt") },
      { file: join(folder, "10.txt") },
      { skipped: { file: join(folder, "z.png") } },
    ]);
  });

  test("of OpenHands events is one run", async () => {
    const events = JSON.parse(SAMPLES["OpenHands events"][1]);
    const files = events.map((event) => [`events/${event.id + 8}.json`, JSON.stringify(event)]);
    expect(await scanned([folderWith(Object.fromEntries(files))])).toMatchObject([
      { format: "openhands", steps: 1, passes: 2 },
    ]);
  });
});

test("an excerpt holds the text around a late stop, and little else", () => {
  const stream = Buffer.from(times(400_000, (index) => index).join(" "));
  const stop = 2_000_123;
  const excerpt = new Excerpt();
  for (let at = 0; at < stream.length; at += 50_000) {
    excerpt.add(stream.subarray(at, at + 50_000));
    if (at === 2_000_000) excerpt.anchor(stop);
  }
  expect(stream.subarray(stop - 131_072, stop + 131_072).equals(excerpt.around(stop))).toBe(true);
  expect(excerpt).toMatchObject({ from: stop - 131_072, bytes: stream.length });
});
