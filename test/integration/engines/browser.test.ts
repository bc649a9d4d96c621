import { once } from "node:events";
import { createReadStream, existsSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/chromium.js";
import { temporaryFolder } from "./folder.js";
import { ANSWER, writeOnnxModel } from "./onnx-model.js";

const MODULES = "test/integration/engines/node_modules";
const FOLDERS = {
  loopbrake: "dist",
  loader: "node_modules/@assemblyscript/loader",
  xxhash: "node_modules/xxhash-wasm/esm",
  transformers: `${MODULES}/@huggingface/transformers/dist`,
  onnxruntime: `${MODULES}/onnxruntime-web/dist`,
  models: temporaryFolder(),
};
const TYPES = { ".js": "text/javascript", ".mjs": "text/javascript", ".wasm": "application/wasm" };
const imports = {
  "@assemblyscript/loader": "/loader/index.js",
  "xxhash-wasm": "/xxhash/xxhash-wasm.js",
};

const PAGE = `<!doctype html>
<script type="importmap">${JSON.stringify({ imports })}</script>
<script type="module">
  import { guardGeneration } from "/loopbrake/transformers.js";
  import { env, pipeline } from "/transformers/transformers.js";

  Object.assign(env, { allowLocalModels: true, allowRemoteModels: false, useBrowserCache: false, useWasmCache: false });
  env.backends.onnx.wasm.wasmPaths = "/onnxruntime/";
  window.generate = async (prompts) => {
    const generator = await pipeline("text-generation", "table", { dtype: "fp32", device: "wasm" });
    const guard = guardGeneration(generator, { rescue: true });
    const rows = await generator(prompts, { max_new_tokens: 3000, return_full_text: false, ...guard });
    return { texts: rows.map(([row]) => row.generated_text), stopped: guard.stops.map(Boolean) };
  };
</script>`;

function serve({ url }, response) {
  if (url === "/") return response.setHeader("content-type", "text/html").end(PAGE);
  const [, folder, ...path] = url.split("/");
  const file = folder in FOLDERS && join(FOLDERS[folder], ...path);
  if (!file || !existsSync(file)) return response.writeHead(404).end();
  response.setHeader("content-type", TYPES[extname(file)] ?? "application/octet-stream");
  createReadStream(file).pipe(response);
}

test("in Chromium, one row is stopped, one finishes and one is rescued", async () => {
  writeOnnxModel(join(FOLDERS.models, "table"));
  const server = createServer(serve).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await page.goto(`http://127.0.0.1:${server.address().port}/`);

  const { texts, stopped } = await page.evaluate('generate(["LOOP", "SHORT", "<think>"])');
  expect(stopped).toEqual([true, false, false]);
  expect(texts[0].length).toBeLessThan(6000);
  expect(texts[1]).toBe(ANSWER);
  expect(texts[2].endsWith(`</think>${ANSWER}`)).toBe(true);
});
