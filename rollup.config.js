import { readFileSync, rmSync } from "node:fs";
import { isAbsolute } from "node:path";
import typescript from "@rollup/plugin-typescript";
import { dts } from "rollup-plugin-dts";

const manifest = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** The core, and src/adapters/NAME.ts for each subpath export. */
const libraries = { index: "src/index.ts" };
for (const subpath of Object.keys(manifest.exports)) {
  const name = /^\.\/([\w-]+)$/.exec(subpath)?.[1];
  if (name) libraries[name] = `src/adapters/${name}.ts`;
}

// Dependencies stay external, so that the user's bundler picks their export conditions.
const external = (id) => !id.startsWith(".") && !id.startsWith("src/") && !isAbsolute(id);

/** Makes the default export of a .wasm file its base64 text. The tests use it too. */
export const inlineWasm = {
  name: "inline-wasm",
  enforce: "pre",
  load: (id) => (id.endsWith(".wasm") ? `export default "${readFileSync(id, "base64")}";` : null),
};

/** Leaves the import to the runtime: workerd compiles only the modules uploaded with a worker. */
const importWasm = {
  name: "import-wasm",
  resolveId: (id) => (id.endsWith(".wasm") ? { id: "./kernel.wasm", external: true } : null),
  buildStart() {
    const source = readFileSync("build/kernel.wasm");
    this.emitFile({ type: "asset", fileName: "kernel.wasm", source });
  },
};

const output = (dir, format, extension) => ({
  dir,
  format,
  entryFileNames: `[name].${extension}`,
  chunkFileNames: `[name]-[hash].${extension}`,
  hoistTransitiveImports: false,
  minifyInternalExports: false,
});

const bundle = (input, wasm, dir, format, extension) => ({
  input,
  external,
  makeAbsoluteExternalsRelative: false,
  // `npm run lint` checks the types; doing so for each flavour would triple the build's time.
  plugins: [wasm, typescript({ noEmit: false, noCheck: true, removeComments: true, outDir: dir })],
  output: output(dir, format, extension),
});

export default () => {
  rmSync("dist", { recursive: true, force: true });
  return [
    bundle({ ...libraries, cli: "src/cli/main.ts" }, inlineWasm, "dist", "es", "js"),
    bundle(libraries, inlineWasm, "dist/cjs", "cjs", "cjs"),
    bundle(libraries, importWasm, "dist/workerd", "es", "js"),
    {
      input: libraries,
      external,
      plugins: [dts()],
      output: [output("dist", "es", "d.ts"), output("dist/cjs", "es", "d.cts")],
    },
  ];
};
