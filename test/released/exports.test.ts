import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";

const EXPORTS = {
  loopbrake: ["LoopbrakeError", "createAgentGuard", "createStreamGuard", "trimLoop"],
  "loopbrake/streams": ["StreamStoppedError", "createGuardTransform", "guardStream"],
  "loopbrake/openai": ["StreamStoppedError", "guardOpenAI"],
  "loopbrake/anthropic": ["StreamStoppedError", "guardAnthropic"],
  "loopbrake/ai-sdk": ["StreamStoppedError", "guardMiddleware", "guardSteps", "throwIfStopped"],
  "loopbrake/langchain": ["guardMiddleware"],
  "loopbrake/recovery": ["RepeatedStopError", "StreamStoppedError", "withRecovery"],
};

const require = createRequire(import.meta.url);

/** Node itself resolves the names, as it does for a user. */
test.each([
  ["module", "await import"],
  ["commonjs", "require"],
])("every subpath has its functions as %s", (type, load) => {
  const script = `
    const functions = {};
    for (const name of ${JSON.stringify(Object.keys(EXPORTS))}) {
      const exported = ${load}(name);
      functions[name] = Object.keys(exported).filter((key) => typeof exported[key] === "function");
    }
    console.log(JSON.stringify(functions));`;
  const args = [`--input-type=${type}`, "--eval", script];
  const { stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  expect(stderr).toBe("");
  const functions = JSON.parse(stdout);
  for (const [name, released] of Object.entries(EXPORTS)) {
    expect(functions[name], name).toEqual(expect.arrayContaining(released));
  }
});

test("every subpath has a build for workerd", () => {
  const { exports } = require("loopbrake/package.json");
  for (const [name, released] of Object.entries(EXPORTS)) {
    const file = exports[name.replace("loopbrake", ".")].workerd.default;
    const source = readFileSync(new URL(`../../${file}`, import.meta.url), "utf8");
    for (const exported of released) expect(source, name).toContain(exported);
  }
});

test("the exported kernel can be given as the wasm option", async () => {
  const wasm = await WebAssembly.compile(readFileSync(require.resolve("loopbrake/kernel.wasm")));
  const guard = require("loopbrake").createStreamGuard({ wasm });
  expect(guard.push("Hello.").action).toBe("continue");
  guard.close();
});
