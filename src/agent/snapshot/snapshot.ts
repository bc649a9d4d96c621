// A snapshot is sealed with a hash of its state. That ignores the order of keys and white space,
// which stores are free to change, and notices any other change.

import type { AgentSnapshot } from "../../core/agent-options.js";
import { isRecord } from "../../core/checks.js";
import { describe, LoopbrakeError } from "../../core/errors.js";
import { fingerprint, hash64 } from "../fingerprint.js";
import type { Saved } from "../run/state.js";
import { writeText } from "../serialize.js";
import { plain } from "../util.js";
import { fromVersion1, fromVersion2, type SavedV1 } from "./migrate.js";

/** It rises only when an older reader would misread a snapshot. */
const VERSION = 3;

/** A longer string is hashed as it stands, which is far quicker than writing it as JSON. */
const LONG_CHARS = 4096;

function hashText(text: string): string {
  let hash = 0n;
  writeText(text, (block) => {
    hash = hash64(block, hash);
  });
  return hash.toString(16);
}

function canonical(_: string, value: unknown): unknown {
  if (typeof value === "string" && value.length > LONG_CHARS) return hashText(value);
  if (!isRecord(value)) return value;
  const keys = Object.keys(value).sort();
  return Object.fromEntries(keys.map((key) => [key, value[key]]));
}

/** Unlike a fingerprint, it reads all of a value, however large or deep. */
const checksumOf = (state: unknown): string => hashText(JSON.stringify(state, canonical));

export function seal(saved: Saved): AgentSnapshot {
  const state = plain(saved);
  return { version: VERSION, checksum: checksumOf(state), state };
}

const refusal = (why: string, cause?: unknown) =>
  new LoopbrakeError("BAD_SNAPSHOT", `restore: ${why}`, cause ? { cause } : undefined);

export function unseal(given: unknown): Saved {
  let snapshot: unknown;
  try {
    // Always a copy, so that the guard never changes the caller's object.
    snapshot = typeof given === "string" ? JSON.parse(given.trim()) : plain(given);
  } catch (cause) {
    throw refusal("the snapshot is damaged: it is not valid JSON", cause);
  }
  if (!isRecord(snapshot) || typeof snapshot.version !== "number")
    throw refusal(`expected what snapshot() returned, not ${describe(snapshot)} with no version`);
  const { version, checksum, state } = snapshot;
  if (version > VERSION)
    throw refusal(`the snapshot has version ${version}, newer than ${VERSION}; upgrade loopbrake`);
  if (isRecord(state as unknown)) {
    if (version === VERSION && checksum === checksumOf(state)) return state as Saved;
    if (version === 2 && checksum === checksumOf(state)) return fromVersion2(state as Saved);
    if (version === 1 && checksum === fingerprint(state))
      return fromVersion2(fromVersion1(state as SavedV1));
  }
  throw refusal("the snapshot is damaged: it does not match its checksum");
}
