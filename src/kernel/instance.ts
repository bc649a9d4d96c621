import { instantiateSync } from "@assemblyscript/loader";
import bundledWasm from "../../build/kernel.wasm";
import { badOption } from "../core/checks.js";
import { LoopbrakeError } from "../core/errors.js";
import type { StreamFinding } from "../core/verdict.js";
import { readSpelling } from "./spelling.js";

/** The exports that this host uses. docs/kernel.md describes them. */
export interface Kernel {
  memory: WebAssembly.Memory;
  version(): number;
  input(bytes: number): number;
  nextFinding(): number;
  lastError(): number;

  openConfig(): number;
  setOption(config: number, nameBytes: number, valueBytes: number): void;
  closeConfig(config: number): void;

  openStream(config: number, hasPrompt: boolean): number;
  givePrompt(stream: number, bytes: number): void;
  cursor(stream: number): number;
  room(stream: number): number;
  advance(stream: number, written: number): number;
  isWarning(stream: number, start: number): number;
  cutOff(stream: number): number;
  suspectedFrom(stream: number): number;
  closeStream(stream: number): void;

  openBatch(size: number, maxRollbackTokens: number): number;
  findMarkers(batch: number): void;
  setMarker(batch: number, id: number, channel: number): void;
  marker(batch: number, channel: number): number;
  markerChannel(batch: number, id: number): number;
  openSequence(batch: number, config: number, promptBytes: number): number;
  rows(batch: number, count: number): number;
  step(batch: number, count: number): number;
  resume(batch: number): number;
  sequenceChannel(batch: number, sequence: number): number;
  sequenceBytes(batch: number, sequence: number): number;
  cutOffSequence(batch: number, sequence: number): number;
  sequenceSuspectedFrom(batch: number, sequence: number): number;
  cloneSequence(batch: number, sequence: number): number;
  rollbackSequence(batch: number, sequence: number, tokens: number): void;
  closeSequence(batch: number, sequence: number): void;
  closeBatch(batch: number): void;
}

/** Whether a finding is enforced is for the host to say. */
export type KernelFinding = Omit<StreamFinding, "enforced">;

const VERSION = 1;

/**
 * Views of the kernel's memory, as of the last `syncHeap()`. They are fields and not variables,
 * since V8 takes a field for a constant until it changes, which measured a tenth off each token.
 */
export const heap = {} as { bytes: Uint8Array; words: DataView };

let kernel: Kernel;
const decoder = /* @__PURE__ */ new TextDecoder();

/** Any call may grow the memory, which empties every view of it. Call this before leaving. */
export function syncHeap(): void {
  if (heap.bytes.length === 0) viewHeap();
}

function viewHeap(): void {
  heap.bytes = new Uint8Array(kernel.memory.buffer);
  heap.words = new DataView(kernel.memory.buffer);
}

/** Writes the next call's text, and returns its length. */
export function writeInput(...pieces: Uint8Array[]): number {
  const length = pieces.reduce((sum, piece) => sum + piece.length, 0);
  let address = kernel.input(length) >>> 0;
  syncHeap();
  for (const piece of pieces) {
    heap.bytes.set(piece, address);
    address += piece.length;
  }
  return length;
}

function readJson(address: number) {
  syncHeap();
  const { bytes } = heap;
  return JSON.parse(decoder.decode(bytes.subarray(address, bytes.indexOf(0, address))));
}

export function takeFindings(): KernelFinding[] {
  const findings: KernelFinding[] = [];
  for (let text = kernel.nextFinding(); text; text = kernel.nextFinding()) {
    findings.push(readJson(text));
  }
  return findings;
}

/** The error that a trap stands for. Anything else is returned as it is. */
export function explain(thrown: unknown): unknown {
  syncHeap();
  const text = kernel.lastError();
  if (!text) return thrown;
  const { code, message } = readJson(text);
  return new LoopbrakeError(code, message);
}

/** Makes calls that may fail, or grow the memory. */
export function attempt<T>(calls: () => T): T {
  try {
    const result = calls();
    syncHeap();
    return result;
  } catch (trap) {
    throw explain(trap);
  }
}

function compile(): WebAssembly.Module {
  if (typeof bundledWasm !== "string") return bundledWasm;
  const bytes = readSpelling(bundledWasm);
  try {
    return new WebAssembly.Module(bytes);
  } catch (cause) {
    const message = WebAssembly.validate(bytes)
      ? "This runtime forbids compiling WebAssembly. Allow 'wasm-unsafe-eval' in the Content " +
        "Security Policy, or pass the compiled loopbrake/kernel.wasm as the `wasm` option."
      : "loopbrake needs WebAssembly with 128-bit SIMD, and this runtime has no SIMD.";
    throw new LoopbrakeError("NO_WASM", message, { cause });
  }
}

/** The one instance that all streams share. An instance each would fail near 13,000 streams. */
export function loadKernel(module?: WebAssembly.Module): Kernel {
  if (typeof WebAssembly === "undefined") {
    throw new LoopbrakeError("NO_WASM", "loopbrake needs WebAssembly, and this runtime has none.");
  }
  if (module !== undefined && !isKernel(module)) throw notTheKernel(module);
  if (!kernel) {
    // The instance's own exports: the loader's wrappers are for managed objects, and we pass none.
    const exports = instantiateSync(module ?? compile()).instance.exports as unknown as Kernel;
    if (exports.version() !== VERSION) throw notTheKernel(module);
    kernel = exports;
    viewHeap();
  }
  return kernel;
}

const notTheKernel = (module: unknown) =>
  badOption("wasm", "this release's loopbrake/kernel.wasm as a WebAssembly.Module", module);

function isKernel(module: unknown): boolean {
  if (!(module instanceof WebAssembly.Module)) return false;
  return WebAssembly.Module.exports(module).some(({ name }) => name === "nextFinding");
}
