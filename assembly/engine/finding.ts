// What a rule saw, and the words for it.

import { CHANNELS, Channel } from "../config/presets";
import { Setting } from "../config/settings";
import {
  beginOutput,
  codeAt,
  output,
  say,
  sayByte,
  sayBytes,
  sayNumber,
  sayNumbers,
  write,
  writeNumber,
} from "../host/output";
import { allocate } from "../memory/heap";
import { Ring } from "../memory/ring";

const SAMPLE_BYTES = 96;
const MOST_DETAILS = 4;

@unmanaged
class Detail {
  value: f64;
  name: string;
}

const DETAIL_BYTES = 16;
const FINDING_BYTES = 256;
/** So many are set aside, so that a stream can still be stopped when memory has run out. */
const SET_ASIDE = 16;
const setAside = memory.data(SET_ASIDE * FINDING_BYTES, 16);
let setAsideUsed = 0;
let spare: Finding | null = null;

/** It holds copies of all that it needs, since its stream may be closed first. */
@unmanaged
export class Finding {
  start: i64;
  offset: i64;
  value: f64;
  /** `value` after whatever raised it. */
  limit: f64;
  /** Which of a sequence's tokens holds `offset`; -1 in a stream of bytes. */
  token: f64;
  sequence: u32;
  next: Finding | null;
  rule: string;
  setting: string;
  says: string;
  tells: string;
  advice: string;
  channel: Channel;
  details: i32;
  /** -1 if it is redacted. */
  sampleBytes: i32;
  isStop: bool;

  static open(isStop: bool, start: i64, offset: i64, setting: Setting, limit: f64): Finding {
    let finding = spare;
    if (finding) spare = finding.next;
    else if (setAsideUsed < SET_ASIDE) {
      finding = changetype<Finding>(setAside + FINDING_BYTES * setAsideUsed++);
    } else finding = changetype<Finding>(allocate(FINDING_BYTES));
    finding.isStop = isStop;
    finding.start = start;
    finding.offset = offset;
    finding.setting = setting.name;
    finding.value = setting.value;
    finding.limit = limit;
    finding.details = 0;
    finding.sampleBytes = -1;
    return finding;
  }

  /** Returns the one after it. */
  close(): Finding | null {
    const next = this.next;
    this.next = spare;
    spare = this;
    return next;
  }

  /** Takes the start of a late copy of a cycle, or with `period` 1 the last bytes. */
  takeSample(ring: Ring, period: i32): void {
    const length = <i32>min<i64>(SAMPLE_BYTES, this.offset - this.start);
    let to = this.offset - ((this.offset - length - this.start) % period);
    let from = to - length;
    // The cut may fall inside a character at either end.
    while (from < to && isContinuation(ring.byte(from))) from++;
    let last = to - 1;
    while (last > from && isContinuation(ring.byte(last))) last--;
    if (last >= from && clz(~(ring.byte(last) << 24)) > <i32>(to - last)) to = last;
    this.sampleBytes = <i32>(to - from);
    for (let at = 0; at < this.sampleBytes; at++) store<u8>(this.sample + at, ring.byte(from + at));
  }

  addDetail(name: string, value: f64): void {
    if (this.details === MOST_DETAILS) unreachable();
    const detail = this.detail(this.details++);
    detail.name = name;
    detail.value = value;
  }

  /** Returns where its JSON is. */
  toJson(): usize {
    beginOutput();
    write('{"rule":"');
    say(this.rule);
    write(this.isStop ? '","action":"stop' : '","action":"warn');
    write('","message":"The ');
    say(this.channel === Channel.ToolInput ? "tool input" : CHANNELS[this.channel]);
    say(" ");
    this.sayFilled(this.says);
    say(" (");
    this.saySetting();
    const isRaised = this.limit !== this.value;
    sayNumbers(isRaised ? " is #, raised to #)." : " is #).", this.value, this.limit);
    write('","feedback":"Your output ');
    say(this.isStop ? "was stopped because it has " : "has ");
    this.sayFilled(this.tells);
    say(". ");
    say(this.advice);
    write('","evidence":');
    this.writeEvidence();
    write("}");
    return output;
  }

  private writeEvidence(): void {
    write('{"channel":"');
    say(CHANNELS[this.channel]);
    write('"');
    writeField("start", <f64>this.start);
    writeField("offset", <f64>this.offset);
    if (this.sampleBytes >= 0) {
      write(',"sample":"');
      sayBytes(this.sample, this.sample + this.sampleBytes);
      write('"');
    }
    write(',"setting":{"name":"');
    this.saySetting();
    write('"');
    writeField("value", this.value);
    write("}");
    writeField("limit", this.limit);
    for (let i = 0; i < this.details; i++) writeField(this.detail(i).name, this.detail(i).value);
    if (this.token >= 0) {
      writeField("sequence", this.sequence);
      writeField("token", this.token);
    }
    write("}");
  }

  private saySetting(): void {
    say(this.rule);
    say(".");
    say(this.setting);
  }

  /** `{name}` stands for a field of the evidence, and `{span}` for its bytes. */
  private sayFilled(words: string): void {
    for (let at = 0; at < words.length; at++) {
      if (codeAt(words, at) !== 0x7b) sayByte(codeAt(words, at));
      else {
        sayNumber(this.fieldAt(words, at + 1));
        while (codeAt(words, at) !== 0x7d) at++;
      }
    }
  }

  private fieldAt(words: string, at: i32): f64 {
    for (let i = 0; i < this.details; i++) {
      if (isNamedAt(words, at, this.detail(i).name)) return this.detail(i).value;
    }
    if (isNamedAt(words, at, "limit")) return this.limit;
    return <f64>(isNamedAt(words, at, "span") ? this.offset - this.start : this.start);
  }

  // The details and then the sample end its bytes.
  private detail(index: i32): Detail {
    return changetype<Detail>(this.sample - (index + 1) * DETAIL_BYTES);
  }

  private get sample(): usize {
    return changetype<usize>(this) + FINDING_BYTES - SAMPLE_BYTES;
  }
}

function isContinuation(byte: i32): bool {
  return (byte & 0xc0) === 0x80;
}

function isNamedAt(words: string, at: i32, name: string): bool {
  for (let i = 0; i < name.length; i++) if (codeAt(words, at + i) !== codeAt(name, i)) return false;
  return codeAt(words, at + name.length) === 0x7d;
}

function writeField(name: string, value: f64): void {
  write(',"');
  say(name);
  write('":');
  writeNumber(value);
}
