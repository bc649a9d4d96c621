import { instantiateSync } from "@assemblyscript/loader";
import bundledWasm from "../../build/kernel.wasm";
import { badOption } from "../core/checks.js";
import { LoopbrakeError } from "../core/errors.js";

/** What the kernel found, in bytes from the start of the stream. */
export type Sighting = { stop: boolean; start: number; offset: number } & (
  | { rule: "period"; period: number }
  | { rule: "drift"; period: number; copies: number }
  | { rule: "duplicate-lines"; lines: number; duplicates: number }
  | { rule: "pass-budget" }
);

/** The exports of assembly/index.ts, which describes them. */
export interface Kernel {
  memory: WebAssembly.Memory;
  reserve(): number;
  open(slot: number): void;
  close(slot: number): void;
  watchPeriod(slot: number, ...limits: number[]): void;
  watchDrift(slot: number, ...limits: number[]): void;
  watchLines(slot: number, ...limits: number[]): void;
  watchBudget(slot: number, maxBytes: number): void;
  advance(slot: number, written: number): number;
  room(slot: number): number;
  untilDue(slot: number): number;
  isWarning(slot: number, start: number): number;
  copyOut(slot: number, start: number, length: number): number;
}

/** The kernel's memory. It is replaced when that grows, so never keep it across a call. */
export let heap: Uint8Array;

/** What the last call found. The caller takes them at once, so no user code runs inside wasm. */
export const sightings: Sighting[] = [];

let kernel: Kernel | undefined;

/** The imports of assembly/host.ts. */
const host = {
  foundPeriod(stop: number, start: number, offset: number, period: number) {
    sightings.push({ rule: "period", stop: stop !== 0, start, offset, period });
  },
  foundDrift(stop: number, start: number, offset: number, period: number, copies: number) {
    sightings.push({ rule: "drift", stop: stop !== 0, start, offset, period, copies });
  },
  foundDuplicateLines(start: number, offset: number, lines: number, duplicates: number) {
    sightings.push({ rule: "duplicate-lines", stop: false, start, offset, lines, duplicates });
  },
  passedBudget(offset: number) {
    sightings.push({ rule: "pass-budget", stop: true, start: 0, offset });
  },
  memoryGrew() {
    heap = new Uint8Array((kernel as Kernel).memory.buffer);
  },
  outOfMemory() {
    sightings.length = 0;
    throw new LoopbrakeError(
      "NO_MEMORY",
      "WebAssembly memory has run out, so this stream cannot be guarded. Others are unharmed. " +
        "Close the guards of finished streams, or lower rules.period.maxPeriodBytes.",
    );
  },
};

function compile(): WebAssembly.Module {
  if (typeof bundledWasm !== "string") return bundledWasm;
  const bytes = Uint8Array.from(atob(bundledWasm), (character) => character.charCodeAt(0));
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
  if (module !== undefined && !isKernel(module)) {
    throw badOption("wasm", "loopbrake/kernel.wasm as a WebAssembly.Module", module);
  }
  if (!kernel) {
    // The instance's own exports: the loader's wrappers are for managed objects, and we have none.
    kernel = instantiateSync(module ?? compile(), { host }).instance.exports as unknown as Kernel;
    host.memoryGrew();
  }
  return kernel;
}

function isKernel(module: unknown): boolean {
  if (!(module instanceof WebAssembly.Module)) return false;
  return WebAssembly.Module.exports(module).some(({ name }) => name === "watchPeriod");
}
