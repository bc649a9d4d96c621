import { mkdtemp, readFile, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { build } from "vite";
import { run } from "./packed.js";
import { findProgram } from "./programs.js";

/** The oldest supported date, no sockets, and a network service that allows nothing. */
const config = (wasmFiles: string[]) => `
using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (services = [
  (name = "internet", network = (allow = [])),
  (name = "main", worker = (compatibilityDate = "2025-01-01", modules = [
    (name = "worker.js", esModule = embed "worker.js"),
    ${wasmFiles.map((file) => `(name = "${file}", wasm = embed "${file}"),`).join("\n")}
  ])),
]);`;

/**
 * Bundles a worker as a deploy tool would, with the `workerd` export condition and each imported
 * .wasm file as a module of its own. Runs its `test` handler, and gives what that printed.
 */
export async function runInWorkerd(project: string, entry: string, alias = []): Promise<string> {
  const outDir = await mkdtemp(join(project, "worker-"));
  const wasmFiles = new Set<string>();
  const uploadWasm = {
    name: "upload-wasm",
    enforce: "pre",
    async resolveId(id, importer) {
      if (!id.endsWith(".wasm")) return null;
      const { id: path } = await this.resolve(id, importer);
      this.emitFile({ type: "asset", fileName: basename(path), source: await readFile(path) });
      wasmFiles.add(basename(path));
      return { id: `./${basename(path)}`, external: true };
    },
  };
  await build({
    root: project,
    logLevel: "error",
    plugins: [uploadWasm],
    resolve: { conditions: ["workerd"], alias },
    build: { outDir, lib: { entry, formats: ["es"], fileName: "worker" } },
  });
  await writeFile(join(outDir, "config.capnp"), config([...wasmFiles]));
  return (await run(findProgram("workerd"), ["test", "config.capnp"], { cwd: outDir })).stdout;
}
