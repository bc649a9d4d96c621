/** The slow path, for text that `JSON.parse` refused. */
import { createScanner, parse, visit } from "jsonc-parser";

export interface Salvage {
  /** With `damage`, only what was complete before it. */
  value?: unknown;
  /** `at` is an index into the text. */
  damage?: { at: number; cutOff: boolean };
}

/** Comments are allowed too. */
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

/** Python writes `NaN` and `Infinity`, which JSON lacks. Each becomes a zero of the same length. */
export function withFiniteNumbers(text: string): string {
  if (!/NaN|Infinity/.test(text)) return text;
  const scanner = createScanner(text);
  let mended = "";
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    mended += token === "NaN" || token === "Infinity" ? "0".padEnd(token.length) : token;
  }
  return mended;
}

export function salvage(refused: string): Salvage {
  const text = withFiniteNumbers(refused.trimEnd());
  let damage: Salvage["damage"];
  let soundEnd = 0;
  const onEnd = (at: number) => {
    // At the end of the text the parser closes what is open before it complains.
    if (!damage && at < text.length) soundEnd = at + 1;
  };
  const onError = (_: unknown, at: number, length: number) => {
    const isLast = at + length >= text.length && !/[}\]]/.test(text.charAt(at));
    damage ??= { at, cutOff: at > 0 && isLast };
  };
  try {
    visit(text, { onObjectEnd: onEnd, onArrayEnd: onEnd, onError }, LENIENT);
    return { value: parse(text.slice(0, soundEnd), [], LENIENT), damage };
  } catch {
    // The parser recurses, and a model that loops on "[" can exhaust the stack.
    return { damage: damage ?? { at: 0, cutOff: false } };
  }
}
