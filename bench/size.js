// What importing the core entry costs to download, once a bundler has minified it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { rollup } from "rollup";
import { minifySync } from "vite";

const DEPENDENCIES = ["@assemblyscript/loader", "xxhash-wasm"];

const build = await rollup({
  input: "dist/index.js",
  external: DEPENDENCIES,
  onwarn: ({ message }) => assert.fail(message),
});
const [{ code }] = (await build.generate({ format: "es" })).output;
const minified = Buffer.from(minifySync("core.js", code, { module: true }).code);
const wasm = readFileSync("build/kernel.wasm");
const sizes = (bytes) => ({ bytes: bytes.length, gzipped: gzipSync(bytes).length });

console.log("\nSize");
console.table({
  "core entry with its wasm": sizes(minified),
  "the wasm alone": sizes(wasm),
});
