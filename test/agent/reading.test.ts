import fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { fingerprint, loadHash } from "../../src/agent/fingerprint.js";
import { createAgentGuard } from "../../src/agent/guard.js";
import { hasFailed } from "../../src/agent/read/failure.js";
import { mask } from "../../src/agent/read/mask.js";
import { readOutput } from "../../src/agent/read/output.js";
import { stampsOf } from "../../src/agent/read/stamps.js";
import { parseJson } from "../../src/agent/serialize.js";
import { HARNESSES } from "../../src/clients/harnesses.js";
import { firsts, run, sentence, step, times } from "./steps.js";

beforeAll(loadHash);

const stamps = stampsOf(HARNESSES);

describe("fingerprints", () => {
  test("ignore the order of keys at every depth", () => {
    expect(fingerprint({ a: [{ x: 1, y: 2 }], b: 3 })).toBe(
      fingerprint({ b: 3, a: [{ y: 2, x: 1 }] }),
    );
  });

  test("tell apart values that print alike", () => {
    const long = "x".repeat(200_000);
    const values = [
      1,
      "1",
      [1],
      ["a", "b"],
      ["a,b"],
      { a: "b" },
      `${long}a${long}`,
      `${long}b${long}`,
      new Date(0),
      new Date(1),
      new Map([[1, 2]]),
      new Set([3]),
      Uint8Array.of(0xfe),
      Uint8Array.of(0xff),
      {},
      /a/,
      /a/g,
      /b/,
      new Blob(["a"]),
      new Blob(["b"]),
      new URLSearchParams("a=1"),
      new URLSearchParams("a=2"),
    ];
    expect(new Set(values.map(fingerprint)).size).toBe(values.length);
  });
});

test("equal patterns, and one Blob, keep one fingerprint", () => {
  const blob = new Blob(["a"]);
  expect(fingerprint({ blob, pattern: /a/ })).toBe(fingerprint({ blob, pattern: /a/ }));
});

test.for([
  ['{"note":"card: 4111111111111111, ok"}', { note: "card: 4111111111111111, ok" }],
  [String.raw`{"a":"\"[12345678901234567890]"}`, { a: '"[12345678901234567890]' }],
  ['{"id":\n  12345678901234567891}', { id: "12345678901234567891" }],
  ["[4111111111111111, 0.12345678901234566]", [4111111111111111, 0.12345678901234566]],
])("long numbers in %s are read whole", ([text, value]) => {
  expect(parseJson(text)).toEqual(value);
});

describe("masking", () => {
  test.for([
    ["at 2027-01-09T08:15:00.120Z", "at 2027-02-10T19:01:59.9Z"],
    ["[8:15:00] up", "[23:59:01] up"],
    ["passed in 0.31s", "passed in 1m12s"],
    ["took 12 ms", "took 3 seconds"],
    ["pid=812", "pid=90417"],
    ['"request_id": "ab12-cd"', '"request_id": "9f00-e1"'],
    ["<Job at 0x7f3a2c001d90>", "<Job at 0x7f9911aa0e10>"],
    ["/tmp/tmpk2_a9x1q/out.txt", "/tmp/tmpzzbqwert/out.txt"],
    ["/tmp/pip-build-a81kd0/x", "/tmp/pip-build-77hhqz/x"],
    ["3%|█  |\r100%|███| 9.1it/s", "40%|██ |\r100%|███| 12.7it/s"],
    ["[===>    ] copying", "[======> ] copying"],
    ["\u001b[32mok\u001b[0m\r\n", "ok\n"],
  ])("makes %j and %j alike", ([first, second]) => {
    expect(mask(first)).toBe(mask(second));
  });

  test.for([
    ["3 passed", "4 passed"],
    ["main.go:12:20: bad", "main.go:47:20: bad"],
    ["version 1.2.3", "version 1.2.4"],
    ["/tmp/work/a.txt", "/tmp/work/b.txt"],
    ["flight on 2027-01-09", "flight on 2027-01-10"],
    ["41%|██ |", "42%|██ |"],
  ])("keeps %j and %j apart", ([first, second]) => {
    expect(mask(first)).not.toBe(mask(second));
  });

  test("reaches into structured output, and the middle of a long one", () => {
    const rows = times(5000, sentence).join("\n");
    const [first, second] = [17, 18].map((ms) =>
      readOutput({ elapsedMs: ms, log: `${rows}\ndone in ${ms}ms\n${rows}` }, stamps),
    );
    expect(first.masked).toBe(second.masked);
    expect(first.raw).not.toBe(second.raw);
  });
});

describe("a failure told only in text", () => {
  const failed = (output, reading = false, flags = {}) =>
    hasFailed({ output, ...flags }, readOutput(output, stamps), reading);

  test.for([
    "loading\nTraceback (most recent call last):\n  File \"a.py\", line 2\nKeyError: 'k'",
    "Error: ENOENT: no such file",
    "src/a.ts(3,1): error TS2304: Cannot find name 'x'.",
    "   Compiling a\nerror[E0425]: cannot find value",
    "a.c:3:1: fatal error: z.h: No such file or directory",
    "bash: line 1: carg: command not found",
    "FAILED tests/test_a.py::test_b",
    "npm ERR! missing script: tset",
    "done\nExit code: 2",
    "<tool_use_error>File has not been read yet</tool_use_error>",
    "404 Not Found",
    { error: { message: "rate limited" } },
    { content: [], isError: true },
    '{"stdout":"","exit_code":1}',
  ])("is seen in %j", (output) => {
    expect(failed(output)).toBe(true);
  });

  test.for([
    "12 passed, 0 failed",
    "Found 0 errors.",
    "Exit code: 0",
    { error: null, rows: [] },
    "errors.ts\nindex.ts",
  ])("is not seen in %j", (output) => {
    expect(failed(output)).toBe(false);
  });

  test("is not seen in a file that is being read, nor against the host's word", () => {
    expect(failed("# Notes\nKeyError: means a key is missing", true)).toBe(false);
    expect(failed("Error: expected", false, { exitCode: 0 })).toBe(false);
    expect(failed("Error: expected", false, { isError: false })).toBe(false);
  });
});

describe("nothing that a model or a tool emits makes the guard throw", () => {
  const cyclic = { list: [] };
  cyclic.list.push(cyclic);
  const revoked = Proxy.revocable({}, {});
  revoked.revoke();
  let deep = [];
  for (let level = 0; level < 100_000; level++) deep = [deep];

  test.for(
    [
      ["a cycle", cyclic],
      ["deep nesting", deep],
      ["BigInt and symbols", { big: 10n ** 30n, symbol: Symbol("s") }],
      ["invalid JSON", '{"path": "a'],
      ["broken Unicode", "\ud800 \udfff \0"],
      [
        "a getter that throws",
        {
          get command() {
            throw new Error("no");
          },
        },
      ],
      ["a revoked proxy", revoked.proxy],
      ["an object with no prototype", Object.create(null)],
      [
        "megabytes that invite backtracking",
        ["1.1.1.", "=", " ", "9", "a", "\r", "pid ", "a.b:"]
          .map((unit) => unit.repeat(200_000))
          .join(""),
      ],
      ["nothing", undefined],
    ].map(([name, value]) => [name, () => value]),
  )("%s is still seen to repeat", async ([, value]) => {
    for (const [name, output] of [
      ["bash", value() ?? null],
      ["lookup", "one row"],
    ]) {
      const steps = times(6, () => step(name, value(), output));
      expect(await firsts(steps)).toEqual({ warn: 3, stop: 5 });
    }
  });

  test("any name, arguments and output leave a report that is plain JSON", async () => {
    const agent = await createAgentGuard({ tools: {} });
    const anything = fc.anything({
      withBigInt: true,
      withDate: true,
      withMap: true,
      withSet: true,
      withTypedArray: true,
      withBoxedValues: true,
      withNullPrototype: true,
      withSparseArray: true,
      stringUnit: "binary",
    });
    const name = fc.oneof(fc.constantFrom("bash", "read", "__proto__", "constructor"), anything);
    fc.assert(
      fc.property(name, anything, anything, fc.boolean(), (name, args, output, isError) => {
        for (let again = 0; again < 3; again++) run(agent, step(name, args, output, { isError }));
        agent.userMessage();
      }),
      { seed: 3, numRuns: 300 },
    );
    const report = agent.report();
    expect(report.counters.steps).toBe(900);
    expect(JSON.parse(JSON.stringify(report))).toStrictEqual(report);
  });
});
