import { existsSync, readFileSync, rmSync } from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import ts from "typescript";

const manifest = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** For each subpath export, the index.ts of src/NAME or else of src/adapters/NAME. */
const libraries = { index: "src/index.ts" };
for (const subpath of Object.keys(manifest.exports)) {
  const name = /^\.\/([\w-]+)$/.exec(subpath)?.[1];
  if (name)
    libraries[name] = [`src/${name}`, `src/adapters/${name}`]
      .map((folder) => `${folder}/index.ts`)
      .find(existsSync);
}

/** What Node, or another program, loads by its path. */
const programs = {
  cli: "src/cli/main.ts",
  program: "src/cli/program.ts",
  "proxy-worker": "src/proxy/worker.ts",
};

// Dependencies stay external, so that the user's bundler picks their export conditions.
const external = (id) => !id.startsWith(".") && !id.startsWith("src/") && !isAbsolute(id);

const compilerOptions = {
  target: "ES2022",
  module: "ESNext",
  verbatimModuleSyntax: true,
  sourceMap: true,
};

/** Works a file at a time. `npm run lint` checks the types; loading them takes seconds a flavour. */
const stripTypes = {
  name: "strip-types",
  resolveId: (id, importer) =>
    importer && id.endsWith(".js") ? resolve(dirname(importer), id.replace(/js$/, "ts")) : null,
  transform(source, fileName) {
    if (!fileName.endsWith(".ts")) return null;
    const { outputText, sourceMapText } = ts.transpileModule(source, { compilerOptions, fileName });
    return { code: outputText.replace(/\/\/# sourceMappingURL=.*$/, ""), map: sourceMapText };
  },
};

/** As src/kernel/spelling.ts reads it. */
function spell(byte) {
  const digit = String.fromCharCode(38 + (byte % 86));
  return ["", "|", "}"][Math.floor(byte / 86)] + digit;
}

/** Makes the default export of a .wasm file its bytes, as text. The tests use it too. */
export const inlineWasm = {
  name: "inline-wasm",
  enforce: "pre",
  load: (id) =>
    id.endsWith(".wasm")
      ? `export default ${JSON.stringify(Array.from(readFileSync(id), spell).join(""))};`
      : null,
};

const EMBED = "?embed";

async function browserScript(input) {
  const build = await rollup({ input, plugins: [stripTypes] });
  const { output } = await build.generate({ format: "es" });
  return output[0].code;
}

/** Makes `FILE?embed` the text to put in a page: a style sheet as it is, and a script bundled. */
const embed = {
  name: "embed",
  resolveId: (id, importer) => (id.endsWith(EMBED) ? resolve(dirname(importer), id) : null),
  async load(id) {
    if (!id.endsWith(EMBED)) return null;
    const file = id.slice(0, -EMBED.length);
    const text = file.endsWith(".ts") ? await browserScript(file) : readFileSync(file, "utf8");
    return `export default ${JSON.stringify(text)};`;
  },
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
  plugins: [wasm, embed, stripTypes],
  output: { ...output(dir, format, extension), sourcemap: true },
});

/** With their licences. Finding them would take a seventh of what a hook may add to Node's start. */
const IN_HOOK = new Map([
  ["xxhash-wasm", "node_modules/xxhash-wasm/LICENSE.md"],
  ["@assemblyscript/loader", "node_modules/assemblyscript/LICENSE"],
]);

const includeInHook = {
  name: "include-in-hook",
  resolveId: (id) => (IN_HOOK.has(id) ? fileURLToPath(import.meta.resolve(id)) : null),
  buildStart() {
    const notice = ([name, licence]) => `The hook includes ${name}:\n\n${readFileSync(licence)}`;
    const source = [...IN_HOOK].map(notice).join("\n\n");
    this.emitFile({ type: "asset", fileName: "hook.cjs.LICENSE.txt", source });
  },
};

/** One file, which `hook install` can copy alone. */
const hookBundle = (input, format, extension) => ({
  input,
  external: (id) => external(id) && !IN_HOOK.has(id),
  plugins: [includeInHook, inlineWasm, stripTypes],
  output: output("dist", format, extension),
});

/** The command's start and the hook are CommonJS, which Node starts 10 ms sooner than a module. */
const quickStart = [
  {
    ...bundle({ cli: programs.cli }, inlineWasm, "dist", "cjs", "cjs"),
    external: (id) => external(id) || id === "./program.js",
  },
  hookBundle({ hook: "src/cli/hook-call.ts" }, "cjs", "cjs"),
];

export default () => {
  rmSync("dist", { recursive: true, force: true });
  return [
    bundle({ ...libraries, ...programs }, inlineWasm, "dist", "es", "js"),
    ...quickStart,
    hookBundle({ "opencode-plugin": "src/cli/opencode-plugin.ts" }, "es", "js"),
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
