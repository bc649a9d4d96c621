import { expect, test, vi } from "vitest";
import { Spelling, spellingOf } from "../../src/adapters/shared/engine/spelling.js";

function spell(scheme, pieces, added = []) {
  const spelling = new Spelling({ scheme, pieces, added: new Set(added) });
  return Buffer.concat(pieces.map((_, id) => spelling.bytesOf(id)));
}

test("byte-level pieces are bytes, and added tokens are text", () => {
  const pieces = ["Ġä½", "łĊ", "ðŁĺĢ", "ÃŃ", "<｜é｜>"];
  expect(spell("byte-level", pieces, [4]).toString()).toBe(" 你\n😀í<｜é｜>");
});

test("the byte-level alphabet stands for each byte once", () => {
  const alphabet = Array.from({ length: 0x144 }, (_, code) => String.fromCharCode(code)).filter(
    (character) => /[!-~¡-¬®-Ń]/.test(character),
  );
  expect([...spell("byte-level", alphabet).sort()]).toEqual([...Array(256).keys()]);
});

test("SentencePiece has a sign for a space, and falls back on bytes", () => {
  const pieces = ["▁né", "<0xE4>", "<0xBD>", "<0xA0>", "▁▁", "<0xZZ>"];
  expect(spell("sentencepiece", pieces, [1, 4]).toString()).toBe(" né你  <0xZZ>");
});

test("a tokenizer is listed once, and an id past its end has no bytes", () => {
  const tokenizer = {};
  const list = vi.fn(() => ({ scheme: "byte-level", pieces: ["a"], added: new Set() }));
  spellingOf(tokenizer, list);
  expect(spellingOf(tokenizer, list).bytesOf(7)).toHaveLength(0);
  expect(list).toHaveBeenCalledOnce();
});
