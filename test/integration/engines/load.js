// Starts each engine on a constructed model, with its downloads and builds switched off.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeOnnxModel } from "./onnx-model.js";

export async function loadPipeline(folder) {
  const { env, pipeline } = await import("@huggingface/transformers");
  Object.assign(env, { allowRemoteModels: false, useFSCache: false });
  writeOnnxModel(folder);
  const session_options = { intraOpNumThreads: 1 };
  return pipeline("text-generation", folder, { dtype: "fp32", device: "cpu", session_options });
}

export async function loadLlama(folder, gguf) {
  const { getLlama } = await import("node-llama-cpp");
  const modelPath = join(folder, "model.gguf");
  writeFileSync(modelPath, gguf);
  const offline = { build: "never", skipDownload: true };
  const llama = await getLlama({ ...offline, gpu: false, maxThreads: 1, logLevel: "error" });
  return llama.loadModel({ modelPath });
}
