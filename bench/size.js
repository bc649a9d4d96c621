// What importing the core entry costs to download.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { rollup } from "rollup";

const DEPENDENCIES = ["@assemblyscript/loader", "xxhash-wasm"];

const build = await rollup({
  input: "dist/index.js",
  external: DEPENDENCIES,
  onwarn: ({ message }) => assert.fail(message),
});
const chunks = build.watchFiles.map((file) => readFileSync(file));
const wasm = readFileSync("build/kernel.wasm");
const sizes = (bytes) => ({ bytes: bytes.length, gzipped: gzipSync(bytes).length });

console.log("\nSize");
console.table({
  "core entry with its chunks and wasm": sizes(Buffer.concat(chunks)),
  "the wasm alone": sizes(wasm),
});
