/**
 * Adds a member to a JSON text with comments, and takes one out, so that the second undoes the
 * first byte for byte. jsonc-parser's own `modify` reformats the lines around its edit.
 */
import {
  createScanner,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
  visit,
} from "jsonc-parser";
import { lineAt } from "../transcripts/errors.js";

/** What a file with a version holds before anything is added to it. */
export const VERSION_ONLY = '{\n  "version": 1\n}\n';

/** Gives `undefined` for a text with nothing but comments. */
export function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const lenient = { allowTrailingComma: true, allowEmptyContent: true };
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, lenient);
  const [first] = errors;
  if (!first) return expect(text, root, "object", "the settings");
  const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new Error(`not valid JSON at line ${lineAt(text, first.offset)}: ${fault.toLowerCase()}`);
}

export function expect(
  text: string,
  node: Node | undefined,
  type: "object" | "array",
  name: string,
) {
  if (!node || node.type === type) return node;
  throw new Error(`${name} must be an ${type}, at line ${lineAt(text, node.offset)}`);
}

/** Of two properties with one name the last counts, as it does for the client. */
export const property = (object: Node | undefined, key: string): Node | undefined =>
  object?.children?.findLast(
    ({ type, children }) => type === "property" && children?.[0]?.value === key,
  )?.children?.[1];

const endOf = ({ offset, length }: Node): number => offset + length;

export const lineBreakOf = (text: string): string => /\r\n?|\n/.exec(text)?.[0] ?? "\n";

const lineStart = (text: string, at: number): number => text.lastIndexOf("\n", at) + 1;

const indentAt = (text: string, at: number): string =>
  /^[ \t]*/.exec(text.slice(lineStart(text, at), at))?.[0] ?? "";

const splice = (text: string, from: number, to: number, inserted = ""): string =>
  text.slice(0, from) + inserted + text.slice(to);

/** Where the white space that leads up to `at` begins. */
const spaceBefore = (text: string, at: number): number => text.slice(0, at).trimEnd().length;

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/**
 * Adds `value` at the end of an array, or under `key` at the end of an object, in the file's own
 * style. A container that was empty gets a blank line first, which `wasEmpty` reads back.
 */
export function append(text: string, container: Node, value: unknown, key?: string): string {
  const lineBreak = lineBreakOf(text);
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const outer = indentAt(text, container.offset);
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const onLines = (indent: string) =>
    `\n${name}${JSON.stringify(value, null, unit)}`.replaceAll("\n", lineBreak + indent);

  const inside = container.offset + 1;
  const last = container.children?.at(-1);
  if (!last)
    return splice(text, inside, inside, lineBreak + onLines(outer + unit) + lineBreak + outer);

  const at = spaceBefore(text, endOf(container) - 1);
  const oneLine = !text.slice(inside, endOf(container)).includes(lineBreak);
  const member = oneLine
    ? ` ${name}${JSON.stringify(value)}`
    : onLines(indentAt(text, last.offset));
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${member},`);
  return splice(splice(text, at, at, member), endOf(last), endOf(last), ",");
}

/** Puts another value in a node's place. */
export const replace = (text: string, node: Node, value: unknown): string =>
  splice(text, node.offset, endOf(node), JSON.stringify(value));

/** Whether `append` found the container empty, so that it belongs to the file's author. */
const wasEmpty = (text: string, container: Node): boolean =>
  text.startsWith(lineBreakOf(text).repeat(2), container.offset + 1);

/** Whether `member` is all that its container holds, comments included. */
function isAlone(text: string, member: Node, container: Node): boolean {
  const before = text.slice(container.offset + 1, member.offset);
  return /^[\s,]*$/.test(before + text.slice(endOf(member), endOf(container) - 1));
}

function endsLineComment(text: string, at: number): boolean {
  let found = false;
  visit(text, {
    onComment(offset, length) {
      found ||= text.startsWith("//", offset) && offset < at && at <= offset + length;
    },
  });
  return found;
}

/** Cuts a member out with the space before it, unless what follows would then join a comment. */
function cut(text: string, member: Node): string {
  const from = spaceBefore(text, member.offset);
  const lineEnds = /^[ \t]*[\r\n]/.test(text.slice(endOf(member)));
  return splice(
    text,
    !lineEnds && endsLineComment(text, from) ? member.offset : from,
    endOf(member),
  );
}

/** Takes an array's item or an object's property out, with its comma. */
function remove(text: string, member: Node, container: Node): string {
  const after = commaAfter(text, member);
  if (after !== undefined) return cut(splice(text, after, after + 1), member);

  const siblings = container.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const before = previous && commaAfter(text, previous);
  if (before !== undefined) return splice(cut(text, member), before, before + 1);

  const end = endOf(member);
  const closing = lineBreakOf(text) + indentAt(text, container.offset);
  const added = wasEmpty(text, container) && text.startsWith(closing, end);
  return cut(added ? splice(text, end, end + closing.length) : text, member);
}

/** Takes a node out, and with it each container that was made only to hold it: at the last, the whole text. */
export function prune(text: string, node: Node): string | undefined {
  const member = node.parent?.type === "property" ? node.parent : node;
  const container = member.parent;
  if (container) {
    const needless = isAlone(text, member, container) && !wasEmpty(text, container);
    return needless ? prune(text, container) : remove(text, member, container);
  }
  const before = text.slice(0, node.offset).replace(/\r?\n$/, "");
  const rest = before + text.slice(node.offset + node.length);
  return node.offset === 0 && rest.trim() === "" ? undefined : rest;
}
