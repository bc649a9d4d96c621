/**
 * The hook's entries in a client's settings, which have this shape:
 * `{ "hooks": { EVENT: [{ "hooks": [{ "type": "command", "command": "…" }] }] } }`
 */
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import type { Client } from "../clients/client.js";
import { lineAt } from "../transcripts/errors.js";
import { append, isAlone, lineBreakOf, remove, wasEmpty } from "./jsonc-edits.js";

/** Tells loopbrake's commands from those of other tools. */
export type IsOurs = (command: string) => boolean;

/** Gives `undefined` for a text with nothing but comments. */
function parse(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const lenient = { allowTrailingComma: true, allowEmptyContent: true };
  const root = parseTree(text.replace(/^\uFEFF/, " "), errors, lenient);
  const [first] = errors;
  if (!first) return expect(text, root, "object", "the settings");
  const fault = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
  throw new Error(`not valid JSON at line ${lineAt(text, first.offset)}: ${fault.toLowerCase()}`);
}

function expect(text: string, node: Node | undefined, type: "object" | "array", name: string) {
  if (!node || node.type === type) return node;
  throw new Error(`${name} must be an ${type}, at line ${lineAt(text, node.offset)}`);
}

/** Of two properties with one name the last counts, as it does for the client. */
const property = (object: Node | undefined, key: string): Node | undefined =>
  object?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];

const hooksOf = (text: string, root?: Node) =>
  expect(text, property(root, "hooks"), "object", '"hooks"');

/** loopbrake's handlers among an event's groups. */
const handlersIn = (groups: Node | undefined, isOurs: IsOurs): Node[] =>
  (groups?.children ?? [])
    .flatMap((group) => property(group, "hooks")?.children ?? [])
    .filter((handler) => isOurs(String(property(handler, "command")?.value)));

function addToEvent(text: string, event: string, group: object, command: string, isOurs: IsOurs) {
  const root = parse(text);
  const hooks = hooksOf(text, root);
  const groups = expect(text, property(hooks, event), "array", `"hooks.${event}"`);
  const present = property(handlersIn(groups, isOurs)[0], "command");
  if (present?.value === command) return text;
  if (present) {
    const rest = text.slice(present.offset + present.length);
    return text.slice(0, present.offset) + JSON.stringify(command) + rest;
  }
  if (groups) return append(text, groups, group);
  if (hooks) return append(text, hooks, [group], event);
  if (root) return append(text, root, { [event]: [group] }, "hooks");
  const settings = `\n${JSON.stringify({ hooks: { [event]: [group] } }, null, 2)}`;
  return text + settings.replaceAll("\n", lineBreakOf(text));
}

/** Has each of the client's events run `command`. `text` is `undefined` if there is no file. */
export function addHooks(
  text: string | undefined,
  { events, setup }: Client,
  command: string,
  isOurs: IsOurs,
): string {
  const added = Object.keys(events).reduce((sofar, event) => {
    const group = { matcher: setup.matchers?.[event], hooks: [{ type: "command", command }] };
    return addToEvent(sofar, event, group, command, isOurs);
  }, text ?? "");
  return text === undefined ? `${added.trim()}\n` : added;
}

/** Takes a node out, and with it each container that `addHooks` made only to hold it. */
function prune(text: string, node: Node): string | undefined {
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

/** Gives `undefined` if the file held nothing else. */
export function removeHooks(text: string, isOurs: IsOurs): string | undefined {
  const events = hooksOf(text, parse(text))?.children ?? [];
  // The last goes first, to undo the additions in turn.
  const handler = events.flatMap(({ children }) => handlersIn(children?.[1], isOurs)).at(-1);
  if (!handler) return text;
  const handlers = handler.parent;
  const group = handlers?.children?.length === 1 ? handlers.parent?.parent : undefined;
  const rest = prune(text, group ?? handler);
  return rest === undefined ? undefined : removeHooks(rest, isOurs);
}
