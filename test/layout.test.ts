/** The layout that docs/architecture.md describes, held for every import, of types too. */
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";

/** A folder imports only from those before it. Any that is not listed comes after them all. */
const LAYERS =
  "core json kernel stream tokens agent conversation protocols reply history clients".split(" ");

type Graph = Map<string, string[]>;

const source = new URL("../src/", import.meta.url);

const IMPORTS: Graph = new Map(
  readdirSync(source, { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => {
      const { importedFiles } = ts.preProcessFile(readFileSync(new URL(file, source), "utf8"));
      const resolve = (name: string) =>
        name.startsWith(".") ? posix.join(posix.dirname(file), name.replace(/js$/, "ts")) : name;
      return [file, importedFiles.map(({ fileName }) => resolve(fileName))];
    }),
);

const EDGES = [...IMPORTS].flatMap(([from, targets]) => targets.map((to) => ({ from, to })));
/** Data and no code. The two readers of it hand it down, so that every host gets it by default. */
const HARNESSES = "clients/harnesses.ts";
const OWN_EDGES = EDGES.filter(({ to }) => IMPORTS.has(to) && to !== HARNESSES);

const folderOf = (file: string) => file.split("/")[0];
const layerOf = (file: string) => [...LAYERS, folderOf(file)].indexOf(folderOf(file));

function reachedFrom(entry: string): Set<string> {
  const reached = new Set([entry]);
  for (const file of reached) for (const to of IMPORTS.get(file) ?? []) reached.add(to);
  return reached;
}

function findCycle(graph: Graph): string[] | undefined {
  const cleared = new Set<string>();
  function search(node: string, trail: string[]): string[] | undefined {
    if (trail.includes(node)) return [...trail.slice(trail.indexOf(node)), node];
    if (cleared.has(node)) return undefined;
    const cycle = graph
      .get(node)
      ?.reduce((found, to) => found ?? search(to, [...trail, node]), undefined);
    cleared.add(node);
    return cycle;
  }
  return [...graph.keys()].reduce((found, node) => found ?? search(node, []), undefined);
}

test("the search finds a cycle, and the graph holds imports of types", () => {
  expect(findCycle(new Map(Object.entries({ a: ["b"], b: ["c"], c: ["d", "b"] })))).toEqual([
    ..."bcb",
  ]);
  expect(IMPORTS.get("reply/receiver.ts")).toContain("protocols/protocol.ts");
});

test("no files import each other", () => {
  expect(findCycle(IMPORTS)).toBeUndefined();
});

test("no folders import each other", () => {
  const folders: Graph = new Map();
  for (const [from, to] of OWN_EDGES.map(({ from, to }) => [from, to].map(folderOf))) {
    if (from !== to) folders.set(from, [...(folders.get(from) ?? []), to]);
  }
  expect(findCycle(folders)).toBeUndefined();
});

test("imports point toward the core", () => {
  expect(OWN_EDGES.filter(({ from, to }) => layerOf(to) > layerOf(from))).toEqual([]);
});

test("nothing up to the history imports from Node", () => {
  const isPortable = (file: string) => layerOf(file) <= LAYERS.indexOf("history");
  expect(EDGES.filter(({ from, to }) => isPortable(from) && to.startsWith("node:"))).toEqual([]);
});

test("the reply session and the proxy name no protocol", () => {
  const named = OWN_EDGES.filter(
    ({ from, to }) => /^(reply|proxy)\//.test(from) && /^protocols\/.+\//.test(to),
  );
  expect(named).toEqual([]);
});

test("the harnesses' data depends on no client, and enters the lower layers in two places", () => {
  expect(IMPORTS.get(HARNESSES)).toEqual(["core/harness.ts"]);
  const below = EDGES.filter(({ from, to }) => to === HARNESSES && layerOf(from) < layerOf(to));
  expect(below.map(({ from }) => from).sort()).toEqual(["agent/guard.ts", "conversation/notes.ts"]);
});

/** Responses shares parts of chat completions, and the Agents SDK speaks both. */
test.each([
  ["openai", ["chat", "completions", "responses"]],
  ["openai-agents", ["chat", "responses"]],
  ["anthropic", ["anthropic"]],
  ["google-genai", ["gemini"]],
  ...["ai-sdk", "langchain", "streams", "transformers", "node-llama-cpp"].map((name) => [name, []]),
])("the adapter for %s pulls in only its own protocols", (adapter, own) => {
  const reached = reachedFrom(`adapters/${adapter}/index.ts`);
  const protocols = [...reached].flatMap((file) => /^protocols\/(\w+)\//.exec(file)?.[1] ?? []);
  expect(reached.size).toBeGreaterThan(10);
  expect([...new Set(protocols)].sort()).toEqual(own);
});

test("guardFetch runs the proxy's reply session, and reaches nothing of Node's", () => {
  const reached = [...reachedFrom("fetch/index.ts")];
  expect(reached).toContain("reply/delivery.ts");
  expect(reachedFrom("proxy/server.ts")).toContain("reply/delivery.ts");
  expect(reached.filter((file) => /^(node:|proxy\/)/.test(file))).toEqual([]);
});
