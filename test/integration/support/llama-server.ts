import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { vi } from "vitest";
import { CONTEXT_TOKENS, loopingModel } from "./looping-model.js";
import { findProgram, freePort } from "./programs.js";

const PATIENCE = { timeout: 45_000, interval: 25 };

export interface LlamaServer {
  /** Such as `http://127.0.0.1:8080`. */
  origin: string;
  /** Waits until the server is idle, and gives the tokens it decoded for the last request. */
  decodedTokens(): Promise<number>;
  close(): Promise<void>;
}

/** Starts llama.cpp's server on loopback with a constructed model, decoding greedily in one slot. */
export async function startLlamaServer(gguf = loopingModel()): Promise<LlamaServer> {
  const program = findProgram("llama-server");
  const folder = await mkdtemp(join(tmpdir(), "loopbrake-llama-"));
  const model = join(folder, "looping.gguf");
  await writeFile(model, gguf);

  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const flags = `--host 127.0.0.1 --port ${port} --offline --no-webui --ctx-size ${CONTEXT_TOKENS}
    --parallel 1 --threads 1 --temp 0`;
  const server = spawn(program, ["--model", model, ...flags.split(/\s+/)], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(server, "close");
  let log = "";
  server.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-4096);
  });

  async function idleSlot() {
    const response = await fetch(`${origin}/slots`);
    if (!response.ok) throw new Error(`/slots answered ${response.status}`);
    const [slot] = await response.json();
    if (slot.is_processing) throw new Error("llama-server is still generating");
    return slot;
  }

  async function close() {
    server.kill("SIGKILL");
    await exited;
    await rm(folder, { recursive: true });
  }

  try {
    await Promise.race([
      vi.waitFor(idleSlot, PATIENCE),
      exited.then(([code]) => Promise.reject(new Error(`it exited with code ${code}`))),
    ]);
  } catch (cause) {
    await close();
    throw new Error(`llama-server did not start. Its log ends:\n${log}`, { cause });
  }

  const decodedTokens = async () => (await vi.waitFor(idleSlot, PATIENCE)).next_token[0].n_decoded;
  return { origin, decodedTokens, close };
}
