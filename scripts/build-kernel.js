// Compiles assembly/ to build/kernel.wasm. The kernel imports nothing, so the presets are built
// in: each `declare const` in a file is given the value that is listed under that file's name.

import { readFile } from "node:fs/promises";
import { basename, resolve } from "node:path";
import asc from "assemblyscript/asc";
import { runnerImport } from "vite";

const { BUILT_IN } = (await runnerImport(resolve("scripts/built-in.ts"), { configFile: false }))
  .module;

function literal(value) {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return typeof value === "string" ? JSON.stringify(value) : String(value);
}

function fillIn(source, file) {
  return source.replace(/^(export )?declare const (\w+)(: [^;]+);/gm, (_, mark, name, type) => {
    const value = BUILT_IN[basename(file, ".ts")]?.[name];
    if (value === undefined) throw new Error(`${file} declares ${name}, which has no value`);
    return `${mark ?? ""}const ${name}${type} = ${literal(value)};`;
  });
}

const { error } = await asc.main(["--config", "asconfig.json", ...process.argv.slice(2)], {
  stderr: process.stderr,
  async readFile(file, folder) {
    const source = await readFile(resolve(folder, file), "utf8").catch(() => null);
    return source && fillIn(source, file);
  },
});
if (error) {
  console.error(error.message);
  process.exitCode = 1;
}
