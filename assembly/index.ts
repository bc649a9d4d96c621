// The kernel's exports, which docs/kernel.md describes. Only numbers cross the boundary: a host
// writes bytes where it is told to, reads JSON, and knows the layout of nothing.

import { Config } from "./config/config";
import { setOption as setGivenOption } from "./config/options";
import { Channel } from "./config/presets";
import { FOUND, LoneStream, NEEDS_PROMPT } from "./engine/lone-stream";
import { takeError } from "./host/errors";
import { beginInput, endInput, readInput } from "./host/input";
import { areFindingsWaiting, takeFinding } from "./host/outbox";
import { Shared } from "./memory/shared";
import { Batch } from "./tokens/batch";

export function version(): i32 {
  return 1;
}

export function input(bytes: i32): usize {
  return beginInput(bytes);
}

export function nextFinding(): usize {
  return takeFinding();
}

export function lastError(): usize {
  return takeError();
}

// Options

export function openConfig(): Config {
  return Config.open();
}

export function setOption(config: Config, nameBytes: i32, valueBytes: i32): void {
  setGivenOption(config, readInput(nameBytes + valueBytes), nameBytes);
  endInput();
}

export function closeConfig(config: Config): void {
  Shared.drop(config);
}

// Streams

export function openStream(config: Config, hasPrompt: bool): LoneStream {
  return LoneStream.begin(config, hasPrompt);
}

export function givePrompt(stream: LoneStream, bytes: i32): void {
  stream.givePrompt(readInput(bytes));
  endInput();
}

export function cursor(stream: LoneStream): usize {
  return stream.cursor;
}

export function room(stream: LoneStream): i32 {
  return stream.room;
}

export function advance(stream: LoneStream, written: i32): i32 {
  return stream.take(written);
}

export function isWarning(stream: LoneStream, start: f64): bool {
  return stream.stream.isWarning(<i64>start);
}

export function cutOff(stream: LoneStream): i32 {
  if (stream.suspected(true) === NEEDS_PROMPT) return NEEDS_PROMPT;
  return areFindingsWaiting() ? FOUND : 0;
}

export function suspectedFrom(stream: LoneStream): f64 {
  return <f64>stream.suspected(false);
}

export function closeStream(stream: LoneStream): void {
  stream.close();
}

// Batches of token ids

export function openBatch(size: u32, maxRollbackTokens: u32): Batch {
  const batch = Batch.open(readInput(), size, maxRollbackTokens);
  endInput();
  return batch;
}

export function findMarkers(batch: Batch): void {
  batch.vocabulary.findMarkers();
}

export function setMarker(batch: Batch, id: f64, channel: Channel): void {
  batch.vocabulary.setMarker(id, channel === Channel.Reasoning);
}

export function marker(batch: Batch, channel: Channel): i32 {
  return batch.vocabulary.marker(channel);
}

export function markerChannel(batch: Batch, id: u32): i32 {
  return id < batch.vocabulary.tokens ? batch.vocabulary.entry(id).channel : -1;
}

export function openSequence(batch: Batch, config: Config, promptBytes: i32): u32 {
  const sequence = batch.openSequence(config, promptBytes ? readInput(promptBytes) : null);
  endInput();
  return sequence;
}

export function rows(batch: Batch, count: u32): usize {
  return batch.reserveRows(count);
}

export function step(batch: Batch, count: i32): bool {
  batch.step(count);
  return areFindingsWaiting();
}

export function resume(batch: Batch): bool {
  batch.resume();
  return areFindingsWaiting();
}

export function sequenceChannel(batch: Batch, sequence: u32): i32 {
  const lanes = batch.find(sequence).enter();
  return lanes ? lanes.slot.stream.channel : -1;
}

export function sequenceBytes(batch: Batch, sequence: u32): f64 {
  return <f64>batch.find(sequence).bytes;
}

export function cutOffSequence(batch: Batch, sequence: u32): bool {
  batch.suspect(sequence, true);
  return areFindingsWaiting();
}

export function sequenceSuspectedFrom(batch: Batch, sequence: u32): f64 {
  return <f64>batch.suspect(sequence, false);
}

export function cloneSequence(batch: Batch, sequence: u32): u32 {
  return batch.clone(sequence);
}

export function rollbackSequence(batch: Batch, sequence: u32, tokens: f64): void {
  batch.rollback(sequence, tokens);
}

export function closeSequence(batch: Batch, sequence: u32): void {
  batch.release(batch.find(sequence));
}

export function closeBatch(batch: Batch): void {
  batch.close();
}
