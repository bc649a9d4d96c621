// The twins of what the scoring rules share: the tally, the gauge and the glances.

import { THRESHOLDS } from "../../../src/core/stream-presets.js";

export const TILE = 256;

/** The end of every whole tile. */
export const tiles = (bytes) =>
  Array.from({ length: bytes.length / TILE }, (_, i) => (i + 1) * TILE);

const [ODD_A, ODD_B] = [0x9e3779b97f4a7c15n, 0xc2b2ae3d27d4eb4fn];
const wrap = (value) => BigInt.asUintN(64, value);
const rotate = (value, bits) => wrap((value << bits) | (value >> (64n - bits)));

export function finish(low, high = 0n) {
  const mixed = wrap(low * ODD_A + rotate(wrap(high * ODD_B), 29n));
  return Number(wrap((mixed ^ (mixed >> 32n)) * ODD_A) >> 32n);
}

export function hashCodes(codes) {
  return finish(
    codes.reduce((hash, code) => wrap(rotate(hash, 19n) + BigInt(code + 1) * ODD_B), 0n),
  );
}

/** A tally forgets and confuses a few hashes, so its twin keeps the same buckets of eight tags. */
export class Tally {
  buckets = Array.from({ length: 256 }, () => []);

  fit(bytes) {
    if (bytes <= 16 * this.buckets.length) return;
    this.buckets = [1, 2, 3, 4].flatMap(() => this.buckets.map((tags) => [...tags]));
  }

  count(hash, enough = 3) {
    const tags = this.buckets[(hash >>> 4) % this.buckets.length];
    const tag = (hash >>> 16) | 1;
    const before = tags.filter((other) => other === tag).length;
    if (before < enough) tags.unshift(tag);
    tags.splice(8);
    return before;
  }
}

export function staleness(sightings, bytes) {
  return Math.floor((Object.values(THRESHOLDS.staleness)[Math.min(sightings, 3)] * bytes) / 2);
}

export function grown(settings, name, start) {
  const earned = Math.floor(settings[name] * (settings.growthPercent / (100 * 1024)) * start);
  return Math.max(settings[name], Math.min(earned, settings.grownBytes));
}

export class Gauge {
  constructor(settings, findings) {
    Object.assign(this, { settings, findings });
    this.restart(0);
  }

  restart(start) {
    const empty = { score: 0, charged: 0, chargeAt: 512, pressure: 0, limit: Infinity };
    Object.assign(this, { ...empty, start, warned: false });
  }

  move(bytes, end) {
    this.score += bytes;
    if (bytes < 0 && this.score <= 0) this.restart(end);
  }

  get outlook() {
    return this.pressure + Math.max(0, this.score - this.charged) / this.limit;
  }

  get needsCharge() {
    return this.score >= this.chargeAt || this.outlook >= 1;
  }

  charge(setting, windows = 1) {
    if (this.score <= this.charged) return;
    this.setting = setting ?? this.setting;
    this.limit = setting ? grown(this.settings, setting, this.start) : Infinity;
    this.pressure += (this.score - this.charged) / this.limit;
    this.charged = this.score;
    this.chargeAt = this.score + 512 * windows;
  }

  judge(offset) {
    const stop = this.pressure >= 1;
    if (!stop && (this.warned || this.outlook < THRESHOLDS.gauge.warnPercent / 100)) return;
    this.warned = true;
    const { start, setting, limit } = this;
    this.findings.push({ action: stop ? "stop" : "warn", start, offset, setting, limit });
  }
}

/** Of two gauges the higher speaks, and they warn once between them. */
export function judgeHigher(first, second, offset) {
  const higher = second.outlook > first.outlook ? second : first;
  if (higher.pressure >= 1 || !(first.warned || second.warned)) higher.judge(offset);
}

/** Calls `read(now, isGlance)` for each tile that is looked at. It returns whether to read on. */
export function glancing(bytes, read) {
  const { sharePercent, firstBytes, mostBytes } = THRESHOLDS.glance;
  const glanceAfter = (now) => {
    const share = Math.min(mostBytes, Math.max(firstBytes, (now * sharePercent) / 100));
    const interval = 2 ** Math.floor(Math.log2(share));
    return now - (now % interval) + interval;
  };
  for (let last = 0, now = glanceAfter(0); now <= bytes.length; ) {
    const readsOn = read(now, now !== last + TILE);
    [last, now] = [now, readsOn ? now + TILE : glanceAfter(now)];
  }
}
