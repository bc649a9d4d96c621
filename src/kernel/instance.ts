import { instantiateSync } from "@assemblyscript/loader";
import bundledWasm from "../../build/kernel.wasm";
import { badOption } from "../core/checks.js";
import { LoopbrakeError } from "../core/errors.js";
import type { Setting } from "../core/limits.js";
import type { Settings } from "../core/options.js";
import { limitFor, type StreamLimit, THRESHOLDS } from "../core/stream-presets.js";
import { Prompt } from "./prompt.js";

/** What a rule saw, in bytes from the start of the stream. assembly/engine/rule.ts describes the words. */
export interface Sighting {
  rule: string;
  stop: boolean;
  start: number;
  offset: number;
  sample: string;
  setting: Setting;
  limit: number;
  says: string;
  tells: string;
  advice: string;
  details: Record<string, number>;
}

/** The exports of assembly/index.ts, which describes them. */
export interface Kernel {
  memory: WebAssembly.Memory;
  reserve(): number;
  open(slot: number, hasPrompt: boolean): void;
  close(slot: number): void;
  cursor(slot: number): number;
  room(slot: number): number;
  advance(slot: number, written: number): number;
  isWarning(slot: number, start: number): number;
  suspect(slot: number, tells: boolean): number;
  reserveBatch(): number;
  openBatch(batch: number, size: number, bytes: number): number;
  indexVocabulary(batch: number): void;
  closeBatch(batch: number): void;
  openSequence(batch: number): number;
  moveSequence(batch: number, sequence: number, slot: number): void;
  releaseSequence(batch: number, sequence: number): void;
  countTokens(batch: number, sequence: number): number;
  reserveRows(batch: number, count: number): number;
  step(batch: number, from: number, count: number): number;
  lastRow(batch: number): number;
  spellMarker(batch: number, sequence: number, id: number): void;
}

/** The kernel's memory. It is replaced when that grows, so never keep it across a call. */
export let heap: Uint8Array;

/** What the last call found. The caller takes them at once, so no user code runs inside wasm. */
export const sightings: Sighting[] = [];

let kernel: Kernel | undefined;
let readString: (address: number) => string;
/** Of the stream that is being opened, and of the rule that it has got to. */
let opening: Settings | undefined;
let openingRule: Record<string, StreamLimit> | undefined;
const prompts = /* @__PURE__ */ new Map<number, Prompt>();
/** The kernel's strings, by their address in units of its alignment. */
const constants: string[] = [];
const decoder = /* @__PURE__ */ new TextDecoder();

function constant(address: number): string {
  const index = address >> 4;
  constants[index] ??= readString(address);
  return constants[index];
}

/** The cut may fall inside a character at either end. */
function sampleAt(address: number, bytes: number): string {
  return decoder.decode(heap.subarray(address, address + bytes)).replace(/^\uFFFD+|\uFFFD+$/g, "");
}

const latest = () => sightings.at(-1) as Sighting;

/** The imports of assembly/host.ts. */
const host = {
  startRule(rule: number) {
    const rules = opening?.streamRules as Record<string, typeof openingRule>;
    openingRule = rules[constant(rule)];
    return openingRule !== undefined;
  },
  readSetting: (name: number) =>
    limitFor((opening as Settings).channel, openingRule?.[constant(name)] as StreamLimit),
  allowedBytes: (slot: number, sample: number, bytes: number, unit: number, isVerbatim: number) =>
    prompts.get(slot >>> 0)?.allows(sampleAt(sample, bytes), unit, isVerbatim !== 0),
  found(rule: number, stop: number, start: number, offset: number) {
    const opened = { rule: constant(rule), stop: stop !== 0, start, offset, details: {} };
    sightings.push(opened as Sighting);
  },
  foundSample(sample: number, bytes: number) {
    latest().sample = sampleAt(sample, bytes);
  },
  foundLimit(name: number, value: number, limit: number) {
    const setting = { name: `${latest().rule}.${constant(name)}`, value };
    Object.assign(latest(), { setting, limit });
  },
  foundWords(says: number, tells: number, advice: number) {
    Object.assign(latest(), {
      says: constant(says),
      tells: constant(tells),
      advice: constant(advice),
    });
  },
  foundDetail(name: number, value: number) {
    latest().details[constant(name)] = value;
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
    const { instance, exports } = instantiateSync(module ?? compile(), { host, ...THRESHOLDS });
    // The instance's own exports: the loader's wrappers are for managed objects, and we pass none.
    kernel = instance.exports as unknown as Kernel;
    readString = exports.__getString;
    host.memoryGrew();
  }
  return kernel;
}

function isKernel(module: unknown): boolean {
  if (!(module instanceof WebAssembly.Module)) return false;
  return WebAssembly.Module.exports(module).some(({ name }) => name === "spellMarker");
}

/** Opens a slot with the rules that are on. Whoever has it must call `closeSlot`. */
export function openSlot(settings: Settings): number {
  const kernel = loadKernel(settings.wasm);
  const slot = kernel.reserve() >>> 0;
  try {
    opening = settings;
    kernel.open(slot, settings.prompt !== "");
  } catch (error) {
    kernel.close(slot);
    throw error;
  } finally {
    opening = undefined;
  }
  if (settings.prompt !== "") prompts.set(slot, new Prompt(settings.prompt));
  return slot;
}

export function closeSlot(slot: number): void {
  prompts.delete(slot);
  kernel?.close(slot);
}
