// Cuts a tile into words, sentences or lines, and hashes each. ASCII case and white space make no difference.

import { TILE_BYTES } from "../engine/offsets";
import { Ring } from "../memory/ring";
import { Role, roleOf, wideCodeAt, widthOf } from "../text/characters";
import { extendByCharacter } from "./hash";

/** The roles of the characters that end each kind of unit. An ideograph is a word by itself. */
export const WORD: i32 = ~Role.Letter;
export const SENTENCE: i32 = Role.Stop;
export const LINE: i32 = Role.Newline;

@unmanaged
export class Units {
  /** Where the tile is. */
  text: usize;
  ends: i32;
  /** How far into the tile it has read. */
  read: i32;

  // The unit just cut.
  /** 0 if it has nothing but white space and the character that ended it. */
  hash: u64;
  characters: i32;
  /** With the character that ended it. */
  bytes: i32;
  ender: i32;
  enderRole: Role;

  /** Cuts the next unit that ends within the tile, if there is one. */
  next(): bool {
    const text = this.text;
    const ends = this.ends;
    const unhashed = Role.Space | Role.Newline | (ends & ~Role.Ideograph);
    let hash: u64 = 0;
    let characters = 0;
    for (let i = this.read; i < TILE_BYTES; i++) {
      let code = <i32>load<u8>(text + i);
      if (code >= 0x80) {
        const width = inline.always(widthOf(code));
        if (width === 1 || i + width > TILE_BYTES) continue;
        code = inline.always(wideCodeAt(text + i, width));
        i += width - 1;
      }
      const role = inline.always(roleOf(code));
      const longer = extendByCharacter(hash, code < 0x80 ? code | 0x20 : code);
      hash = select(hash, longer, role & unhashed);
      characters += i32(!(role & unhashed));
      if (!(role & ends)) continue;
      this.hash = hash;
      this.characters = characters;
      this.bytes = i + 1 - this.read;
      this.ender = code;
      this.enderRole = role;
      this.read = i + 1;
      return true;
    }
    return false;
  }
}

const units = changetype<Units>(memory.data(offsetof<Units>(), 16));

/** The units of the tile before `now`, whose first may be only the end of one. Valid until the next call. */
export function unitsOf(ring: Ring, now: i64, ends: i32): Units {
  units.text = ring.at(now - TILE_BYTES);
  units.ends = ends;
  units.read = 0;
  return units;
}
