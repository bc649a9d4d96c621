/** What each release wrote, opened by today's build. */
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgentGuard, createStreamGuard } from "loopbrake";
import { describe, expect, onTestFinished, test } from "vitest";
import { CLI, loopbrake } from "../cli/command.js";
import { getStuck, LOOP, RUNS } from "./made-up.js";
import { failInHook } from "./programs.js";

const FIXTURES = fileURLToPath(new URL("fixtures", import.meta.url));

/** A finding's wording may change from one release to the next. */
const withoutWording = (key, value) =>
  key === "message" || key === "feedback" ? undefined : value;

describe.each(readdirSync(FIXTURES))("from %s", (release) => {
  const cwd = join(FIXTURES, release);
  const read = (name, reviver?) => JSON.parse(readFileSync(join(cwd, name), "utf8"), reviver);

  test.each(Object.keys(RUNS))("the %s snapshot goes on as it would have", async (name) => {
    const { snapshot, report, next } = read(`snapshot-${name}.json`);
    for (const restore of [snapshot, JSON.stringify(snapshot)]) {
      const agent = await createAgentGuard({ preset: "strict", restore });
      expect(agent.report()).toMatchObject(report);
      expect(agent.halted?.rule).toBe(report.halted?.rule);
      expect(getStuck(agent, 4)).toEqual(next.parent);
      expect(getStuck(agent.child("digger"), 4)).toEqual(next.child);
    }
  });

  test.each(Object.keys(RUNS))("the %s snapshot can be saved again", async (name) => {
    const { snapshot, report, next } = read(`snapshot-${name}.json`);
    const first = await createAgentGuard({ preset: "strict", restore: snapshot });
    const agent = await createAgentGuard({ preset: "strict", restore: first.snapshot() });
    expect(agent.report()).toMatchObject(report);
    expect(getStuck(agent, 4)).toEqual(next.parent);
  });

  test.runIf(existsSync(join(cwd, "hook-state")))("the hook's state goes on counting", () => {
    const copy = mkdtempSync(join(tmpdir(), "loopbrake-released-"));
    onTestFinished(() => rmSync(copy, { recursive: true }));
    cpSync(join(cwd, "hook-state"), copy, { recursive: true });
    // Three failures are stored, and the fifth halts.
    const said = failInHook(CLI, copy, 3);
    expect(said[0]).toContain("4 times");
    expect(JSON.parse(said[2])).toMatchObject({ continue: false });
  });

  test("the config file sets a guard's limits, and a command's", () => {
    const budget = { rule: "pass-budget", action: "stop", evidence: { limitBytes: 2048 } };
    const guard = createStreamGuard(read("config.json"));
    expect(guard.push(LOOP)).toMatchObject(budget);
    guard.close();
    const { stdout } = loopbrake(["scan", "--json", "--config", "config.json"], {
      cwd,
      input: LOOP,
    });
    expect(JSON.parse(stdout).runs[0].findings.at(-1)).toMatchObject(budget);
  });

  test("the dumps scan to the same fields and values", () => {
    const { status, stdout } = loopbrake(["scan", "--json", "--preset", "strict", "dumps"], {
      cwd,
    });
    expect(JSON.parse(stdout)).toMatchObject(read("scan-of-dumps.json", withoutWording));
    expect(status).toBe(1);
  });
});
