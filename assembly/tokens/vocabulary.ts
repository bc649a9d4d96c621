// Each token's bytes, ready in a 16-byte entry, so that the usual token costs one vector load and
// one vector store.

import { Channel } from "../config/presets";
import { fail } from "../host/errors";
import { Input } from "../host/input";
import { spells } from "../host/output";
import { Arena, Block } from "../memory/arena";

export const ENTRY_BYTES: usize = 16;
const MOST_TOKENS: u32 = 4 * 1024 * 1024;

/** As the common model families spell them: the start of reasoning, and then its end. */
const USUAL_MARKERS: StaticArray<string> = [
  "<think>",
  "</think>",
  "<seed:think>",
  "</seed:think>",
  "[THINK]",
  "[/THINK]",
  "<|START_THINKING|>",
  "<|END_THINKING|>",
];

/** A short token's bytes overlay all but `shortLength`. */
@unmanaged
export class Entry {
  address: usize;
  length: i32;
  /** For a marker, the channel that it leads to; else -1. */
  leadsTo: i32;
  unused: u16;
  spare: u8;
  /** ENTRY_BYTES for a long token or a marker, whose fields above then hold. */
  shortLength: u8;

  @inline get isLong(): bool {
    return <usize>this.shortLength === ENTRY_BYTES;
  }

  get channel(): i32 {
    return this.isLong ? this.leadsTo : -1;
  }

  makeLong(address: usize, length: i32, leadsTo: i32): void {
    this.address = address;
    this.length = length;
    this.leadsTo = leadsTo;
    this.shortLength = <u8>ENTRY_BYTES;
  }
}

/** The block holds the entries. */
@unmanaged
export class Vocabulary extends Block {
  tokens: u32;
  /** Each token's length, and then all their bytes, as the host wrote them. */
  listed: Input;

  /** The caller must become an owner of `listed`. */
  static open(arena: Arena, listed: Input, tokens: u32): Vocabulary {
    if (tokens - 1 >= MOST_TOKENS) {
      fail("BAD_OPTION", "vocabulary must be 1 to # tokens, not #", MOST_TOKENS, tokens);
    }
    const vocabulary = arena.createBlock<Vocabulary>(tokens * <i32>ENTRY_BYTES);
    vocabulary.tokens = tokens;
    vocabulary.listed = listed;
    let address = <u64>vocabulary.spellings;
    for (let id: u32 = 0; id < tokens; id++) {
      const length = address <= listed.end ? vocabulary.lengthOf(id) : 0;
      if (address + length > listed.end) fail("BAD_OPTION", "the vocabulary ends in token #", id);
      const entry = vocabulary.entry(id);
      v128.store(changetype<usize>(entry), v128.load(<usize>address));
      entry.shortLength = <u8>length;
      if (length >= <u32>ENTRY_BYTES) entry.makeLong(<usize>address, length, -1);
      address += length;
    }
    return vocabulary;
  }

  @inline entry(id: u32): Entry {
    return changetype<Entry>(this.base + <usize>id * ENTRY_BYTES);
  }

  findMarkers(): void {
    for (let id: u32 = 0, address = this.spellings; id < this.tokens; id++) {
      const length = this.lengthOf(id);
      for (let i = 0; i < USUAL_MARKERS.length; i++) {
        if (!spells(address, address + length, USUAL_MARKERS[i])) continue;
        this.entry(id).makeLong(address, length, i & 1 ? Channel.Text : Channel.Reasoning);
      }
      address += length;
    }
  }

  setMarker(id: f64, isStart: bool): void {
    if (<f64>(<u32>id) !== id || id >= this.tokens) {
      const start = "markers.start must be a token id below #, not #";
      const end = "markers.end must be a token id below #, not #";
      fail("BAD_OPTION", isStart ? start : end, this.tokens, id);
    }
    let address = this.spellings;
    for (let before: u32 = 0; before < <u32>id; before++) address += this.lengthOf(before);
    const channel = isStart ? Channel.Reasoning : Channel.Text;
    this.entry(<u32>id).makeLong(address, this.lengthOf(<u32>id), channel);
  }

  /** The lowest id that leads to a channel, or -1. */
  marker(channel: Channel): i32 {
    for (let id: u32 = 0; id < this.tokens; id++) if (this.entry(id).channel === channel) return id;
    return -1;
  }

  private get spellings(): usize {
    return this.listed.start + this.tokens * sizeof<u32>();
  }

  private lengthOf(id: u32): u32 {
    return load<u32>(this.listed.start + id * sizeof<u32>());
  }
}
