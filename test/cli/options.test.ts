import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { readOptions } from "../../src/cli/options.js";
import { printable, printableJson } from "../../src/cli/terminal.js";
import { fileWith, SAVED_FORMS } from "../scan/files.js";

const config = fileURLToPath(new URL("fixtures/config-v1.json", import.meta.url));
const saved = readFileSync(config, "utf8");

describe("the shared flags", () => {
  test("--preset and --set lie over a version 1 config", () => {
    const set = ["pass-budget.maxBytes.reasoning=7KiB", "drift=off", "duplicate-lines=on"];
    expect(readOptions({ config, preset: "balanced", set })).toEqual({
      version: 1,
      preset: "balanced",
      rules: {
        "pass-budget": { maxBytes: { text: 4096, reasoning: 7168, "tool-input": 4096 } },
        "duplicate-lines": {},
        drift: false,
      },
    });
  });

  test.each(Object.entries(SAVED_FORMS))("a config saved with %s reads the same", (_, save) => {
    expect(readOptions({ config: fileWith(save(saved)) })).toEqual(JSON.parse(saved));
  });

  test.each([
    ["", /input: the file is empty/],
    ['{\n"version": 1,\n}', /input: not valid JSON at line 3/],
    ['{"version": 2}', /input: version must be 1/],
    ['{"rules": {"perod": false}}', /input: rules has no "perod"/],
    ["[]", /input: options must be an object/],
  ])("the config %j is refused with its cause", (text, message) => {
    expect(() => readOptions({ config: fileWith(text) })).toThrow(message);
  });

  test.each([
    [{ config: "missing.json" }, "missing.json: no such file or directory"],
    [{ preset: "lax" }, '--preset must be "balanced" or "strict"'],
    [{ set: ["drift"] }, "--set drift: write RULE.SETTING=VALUE"],
    [{ set: ["drift=4"] }, 'drift must be "on" or "off"'],
    [{ set: ["period.stopCopy=4"] }, 'rules.period has no "stopCopy"'],
    [{ set: ["pass-budget.maxBytes=16KB"] }, '"16KB" is not a limit'],
  ])("%j is refused with its cause", (flags, message) => {
    expect(() => readOptions(flags)).toThrow(message);
  });
});

describe("terminal escaping", () => {
  const hostile = "a\x1b[2J\x07\x7f\x9b\u202e\u2066\u200f\u2028\ud800\r\n";

  test("control, C1 and bidi characters are spelt out", () => {
    expect(printable(hostile)).toBe(
      String.raw`a\u001b[2J\u0007\u007f\u009b\u202e\u2066\u200f\u2028\ud800\r\n`,
    );
  });

  test("other scripts and emoji are left alone", () => {
    expect(printable("循环 цикл حلقة 👩‍💻")).toBe("循环 цикл حلقة 👩‍💻");
  });

  test("JSON keeps its value", () => {
    const json = printableJson({ hostile }, 2);
    expect(json).toMatch(/^[ -~\n]+$/);
    expect(JSON.parse(json)).toEqual({ hostile });
  });
});
