// What the package costs a page to download, once a bundler has shaken and minified it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build, minifySync } from "vite";

const MOST_STREAM_GUARD_BYTES = 36_000;

/** These exports of the core entry, with the dependencies that they need. */
async function bundle(names) {
  const entry = resolve("entry.js");
  const source = `export ${names} from "./dist/index.js";`;
  const [{ output }] = await build({
    configFile: false,
    logLevel: "error",
    plugins: [
      {
        name: "entry",
        resolveId: (id) => (id === entry ? id : null),
        load: (id) => (id === entry ? source : null),
      },
    ],
    build: { write: false, lib: { entry, formats: ["es"] } },
  });
  return Buffer.from(minifySync("bundle.js", output[0].code, { module: true }).code);
}

const sizes = (bytes) => ({ bytes: bytes.length, gzipped: gzipSync(bytes).length });
const streamGuard = sizes(await bundle("{ createStreamGuard }"));

console.log("\nSize");
console.table({
  "core entry with its wasm": sizes(await bundle("*")),
  "the stream guard alone": streamGuard,
  "the wasm alone": sizes(readFileSync("build/kernel.wasm")),
});
assert(streamGuard.gzipped <= MOST_STREAM_GUARD_BYTES, "the stream guard has grown too large");
