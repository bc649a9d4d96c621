/**
 * The hook's entries in a client's settings. Most have handlers in groups, and a "flat" file has
 * the handlers in their place:
 * `{ "hooks": { EVENT: [{ "hooks": [{ "type": "command", "command": "…" }] }] } }`
 */
import type { Node } from "jsonc-parser";
import type { Client } from "../../clients/client.js";
import {
  append,
  expect,
  lineBreakOf,
  parse,
  property,
  prune,
  replace,
  VERSION_ONLY,
} from "../jsonc-edits.js";

/** Tells the commands that `hook install` wrote from all others. */
type IsOurs = (command: string) => boolean;

interface Handler {
  event: string;
  command: string;
  commandNode: Node;
  /** The handler, or its group if that holds no other. */
  entry: Node;
}

const hooksOf = (text: string, root?: Node) =>
  expect(text, property(root, "hooks"), "object", '"hooks"');

/** Every command in the settings, in the order of the text. */
export function commandsIn(text: string): Handler[] {
  return (hooksOf(text, parse(text))?.children ?? []).flatMap(({ children: [key, groups] = [] }) =>
    (groups?.children ?? []).flatMap((group) =>
      (property(group, "hooks")?.children ?? [group]).flatMap((handler, _, { length }) => {
        const commandNode = property(handler, "command");
        if (commandNode?.type !== "string") return [];
        const entry = length === 1 ? group : handler;
        return { event: key?.value, command: commandNode.value, commandNode, entry };
      }),
    ),
  );
}

function addEntry(text: string, event: string, entry: object): string {
  const root = parse(text);
  const hooks = hooksOf(text, root);
  const entries = expect(text, property(hooks, event), "array", `"hooks.${event}"`);
  if (entries) return append(text, entries, entry);
  if (hooks) return append(text, hooks, [entry], event);
  if (root) return append(text, root, { [event]: [entry] }, "hooks");
  const settings = `\n${JSON.stringify({ hooks: { [event]: [entry] } }, null, 2)}`;
  return text + settings.replaceAll("\n", lineBreakOf(text));
}

const newFile = ({ setup }: Client): string => (setup.form === "flat" ? VERSION_ONLY : "");

/**
 * Has each of the client's events run `command`, but adds nothing to those in `left`. `text` is
 * `undefined` if there is no file.
 */
export function addHooks(
  text: string | undefined,
  client: Client,
  command: string,
  isOurs: IsOurs,
  left: string[] = [],
): string {
  let edited = text ?? newFile(client);
  const present = commandsIn(edited).filter((handler) => isOurs(handler.command));
  // The last goes first, so that the places of the others still hold.
  for (const { commandNode } of present.reverse()) {
    if (commandNode.value !== command) edited = replace(edited, commandNode, command);
  }
  const covered = [...left, ...present.map(({ event }) => event)];
  const handler = { type: "command", command };
  const entry = client.setup.form === "flat" ? handler : { hooks: [handler] };
  for (const event of Object.keys(client.events).filter((name) => !covered.includes(name))) {
    edited = addEntry(edited, event, { matcher: client.setup.matchers?.[event], ...entry });
  }
  return text === undefined ? `${edited.trim()}\n` : edited;
}

/** Gives `undefined` if the file held nothing else. */
export function removeHooks(text: string, client: Client, isOurs: IsOurs): string | undefined {
  // The last goes first, to undo the additions in turn.
  const handler = commandsIn(text).findLast(({ command }) => isOurs(command));
  if (!handler) return text;
  const rest = prune(text, handler.entry);
  if (rest === undefined || (rest && rest === newFile(client))) return undefined;
  return removeHooks(rest, client, isOurs);
}
