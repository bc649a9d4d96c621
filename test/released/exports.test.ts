/** Every name of the latest release, whose own tests held those of the releases before it. */
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { CLI } from "../cli/command.js";
import released from "./fixtures/0.1.0-81bcd3b/surface.json";
import { exportsOf, flagsOf } from "./surface.js";

const require = createRequire(import.meta.url);

function expectAllOf(names, offered) {
  for (const [place, list] of Object.entries(names)) {
    expect(offered[place], place).toEqual(expect.arrayContaining(list));
  }
}

test.each(["module", "commonjs"])("every subpath has its functions as %s", (type) => {
  expectAllOf(released.exports, exportsOf(".", type));
});

test("every command has its flags", () => {
  expectAllOf(released.flags, flagsOf(CLI));
});

test("every subpath has a build for workerd", () => {
  const { exports } = require("loopbrake/package.json");
  for (const [subpath, names] of Object.entries(released.exports)) {
    const source = readFileSync(exports[subpath].workerd.default, "utf8");
    for (const name of names) expect(source, subpath).toContain(name);
  }
});

test("the exported kernel can be given as the wasm option", async () => {
  const wasm = await WebAssembly.compile(readFileSync(require.resolve("loopbrake/kernel.wasm")));
  const guard = require("loopbrake").createStreamGuard({ wasm });
  expect(guard.push("Hello.").action).toBe("continue");
  guard.close();
});
