/**
 * Loads a CommonJS bundle with V8's compiled code from an earlier run, which saves a third of what
 * a hook's call adds to starting Node. `module.enableCompileCache` needs Node 22.
 */
import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { attempt, cacheFolder, clearOld, OWNER_ONLY } from "../hook/files.js";

const cacheFile = (source: Buffer): string =>
  join(cacheFolder(), `${process.version}-${process.arch}-${source.length}`);

const compile = (filename: string, source: Buffer, cachedData?: Buffer): Script =>
  new Script(`(function (exports, require, __filename) {${source}\n})`, { filename, cachedData });

/** The cache is code that will run, so it is read only if no one else could have written it. */
function readOwn(file: string): Buffer | undefined {
  const descriptor = openSync(file, "r");
  try {
    const { uid, mode } = fstatSync(descriptor);
    // Windows has no owners of this kind, and keeps a user's folders private.
    const own = !process.geteuid || (uid === process.geteuid() && (mode & 0o022) === 0);
    return own ? readFileSync(descriptor) : undefined;
  } finally {
    closeSync(descriptor);
  }
}

/** The cache begins with the source, since V8 itself compares only the lengths. */
function fromCache(filename: string, source: Buffer): Script | undefined {
  const cache = readOwn(cacheFile(source));
  if (!cache?.subarray(0, source.length).equals(source)) return undefined;
  const script = compile(filename, source, cache.subarray(source.length));
  return script.cachedDataRejected ? undefined : script;
}

function intoCache(filename: string, source: Buffer): Script {
  mkdirSync(cacheFolder(), { recursive: true, mode: OWNER_ONLY.folder });
  clearOld(cacheFolder());
  // Left to itself V8 compiles a function when it is first called, too late for the cache.
  const v8: typeof import("node:v8") = createRequire(filename)("node:v8");
  v8.setFlagsFromString("--no-lazy");
  const script = compile(filename, source);
  v8.setFlagsFromString("--lazy");
  const partial = `${cacheFile(source)}.${process.pid}`;
  const cache = Buffer.concat([source, script.createCachedData()]);
  writeFileSync(partial, cache, { flag: "wx", mode: OWNER_ONLY.file });
  renameSync(partial, cacheFile(source));
  return script;
}

export function loadCompiled<Exports>(url: URL): Exports {
  const filename = fileURLToPath(url);
  const source = readFileSync(filename);
  const script =
    attempt(() => fromCache(filename, source)) ??
    attempt(() => intoCache(filename, source)) ??
    compile(filename, source);
  const exports = {};
  script.runInThisContext()(exports, createRequire(filename), filename);
  return exports as Exports;
}
