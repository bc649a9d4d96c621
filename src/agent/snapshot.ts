// A snapshot is sealed with the fingerprint of its state. That ignores the order of keys and white
// space, which stores are free to change, and notices any other change.

import type { AgentSnapshot } from "../core/agent-options.js";
import { isRecord } from "../core/checks.js";
import { describe, LoopbrakeError } from "../core/errors.js";
import { fingerprint } from "./fingerprint.js";
import type { SavedMemory } from "./memory.js";
import type { State } from "./state.js";
import { plain } from "./util.js";

/** It rises only when an older reader would misread a snapshot. */
const VERSION = 1;

export interface Saved {
  run: State;
  memory: SavedMemory;
  children: [id: string, child: Saved][];
}

export function seal(saved: Saved): AgentSnapshot {
  const state = plain(saved);
  return { version: VERSION, checksum: fingerprint(state), state };
}

const refusal = (why: string, cause?: unknown) =>
  new LoopbrakeError("BAD_SNAPSHOT", `restore: ${why}`, cause ? { cause } : undefined);

export function unseal(given: unknown): Saved {
  let snapshot: unknown;
  try {
    // Always a copy, so that the guard never changes the caller's object.
    snapshot = JSON.parse(typeof given === "string" ? given.trim() : JSON.stringify(given));
  } catch (cause) {
    throw refusal("the snapshot is damaged: it is not valid JSON", cause);
  }
  if (!isRecord(snapshot) || typeof snapshot.version !== "number") {
    throw refusal(`expected what snapshot() returned, not ${describe(snapshot)} with no version`);
  }
  const { version, checksum, state } = snapshot;
  if (version > VERSION) {
    throw refusal(`the snapshot has version ${version}, newer than ${VERSION}; upgrade loopbrake`);
  }
  if (version !== VERSION || !isRecord(state) || checksum !== fingerprint(state)) {
    throw refusal("the snapshot is damaged: it does not match its checksum");
  }
  return state as unknown as Saved;
}
