import fc from "fast-check";
import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { codex } from "../../src/clients/codex.js";
import { addHooks, removeHooks } from "../../src/hook/setup/settings-file.js";

const COMMAND = "loopbrake hook codex";
const OURS = { hooks: [{ type: "command", command: COMMAND }] };
const THEIRS = { matcher: "Bash", hooks: [{ type: "command", command: "lint // all" }] };

const isOurs = (command) => command.startsWith("loopbrake");
const add = (text, command = COMMAND) => addHooks(text, codex, command, isOurs);
const take = (text) => removeHooks(text, codex, isOurs);

function read(text) {
  const errors = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const value = parse(text.replace("\uFEFF", ""), errors, options);
  expect(errors).toEqual([]);
  return value;
}

/** Adding gives each event the hook after the others, twice changes nothing, and removing undoes it. */
function expectRoundTrip(text) {
  const { hooks = {}, ...rest } = read(text) ?? {};
  const events = Object.keys(codex.events).map((event) => [event, [...(hooks[event] ?? []), OURS]]);
  const added = add(text);
  expect(read(added)).toEqual({ ...rest, hooks: { ...hooks, ...Object.fromEntries(events) } });
  expect(add(added)).toBe(added);
  expect(take(added)).toBe(text);
}

const SETTINGS = { model: "é", hooks: { Stop: [THEIRS], Other: [] } };

test.each([
  "",
  "\n",
  "\uFEFF",
  "// nothing yet",
  "{}",
  "{}\n",
  "{\n}\n",
  "{\n\n}\n",
  "{ /* none */ }",
  '{"hooks":{}}',
  '{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
  '{\n  "a": 1, // why\n}\n',
  '{\n  "a": 1 // why\n  // and more\n}',
  '{\n\n  "hooks": {\n\n    "Other": []\n  }\n}',
  JSON.stringify(SETTINGS),
  `\uFEFF${JSON.stringify(SETTINGS, null, "\t").replaceAll("\n", "\r\n")}\r\n`,
])("%j comes back byte for byte", expectRoundTrip);

test("so do settings with white space and comments between any two tokens", () => {
  const groups = fc.array(fc.constant(THEIRS), { maxLength: 2 });
  const optional = (model) => fc.record(model, { requiredKeys: [] });
  const hooks = optional({ PreToolUse: groups, Other: groups, Stop: groups });
  const settings = optional({ model: fc.constant("m"), hooks, env: fc.constant({}) });
  const gap = fc.constantFrom("", "", " ", "\n", "\n  ", "\n\n\t", " // a, [b\n", "/* } */");
  const property = fc.property(
    settings,
    fc.infiniteStream(gap),
    fc.boolean(),
    (value, gaps, crlf) => {
      const tokens = JSON.stringify(value).match(/"[^"]*"|./g);
      const text = ["", ...tokens].map((token) => token + gaps.next().value).join("");
      expectRoundTrip(crlf ? text.replaceAll("\n", "\r\n") : text);
    },
  );
  fc.assert(property, { seed: 12, numRuns: 300 });
});

test("what is added is indented as the file is", () => {
  const added = add(JSON.stringify(SETTINGS, null, 4));
  expect(added).toBe(JSON.stringify(JSON.parse(added), null, 4));
});

test("a new file is plain JSON, and is not left behind", () => {
  const added = add(undefined);
  expect(added).toBe(`${JSON.stringify(JSON.parse(added), null, 2)}\n`);
  expect(take(added)).toBeUndefined();
});

test("new flags change the command in place", () => {
  const added = add(JSON.stringify(SETTINGS, null, 2));
  expect(add(added, `${COMMAND} --observe`)).toBe(
    added.replaceAll(COMMAND, `${COMMAND} --observe`),
  );
});

test("what was added since, or shares a group, stays", () => {
  const shared = { hooks: [...OURS.hooks, ...THEIRS.hooks] };
  const text = JSON.stringify({ hooks: { Stop: [OURS, THEIRS], PreToolUse: [shared] } }, null, 2);
  const left = { hooks: { Stop: [THEIRS], PreToolUse: [{ hooks: THEIRS.hooks }] } };
  expect(take(text)).toBe(JSON.stringify(left, null, 2));
});

test("a comment before the hook does not swallow the bracket after it", () => {
  expect(read(take(`{"hooks":{"Stop":[ // mine\n${JSON.stringify(OURS)}]}}`))).toEqual({
    hooks: { Stop: [] },
  });
});

test.each([
  ['{\n  "a": 1\n  "b": 2\n}', "not valid JSON at line 3: comma expected"],
  ['{"hooks": {', "not valid JSON at line 1"],
  ["[]", "the settings must be an object"],
  ['{"hooks": []}', '"hooks" must be an object'],
  ['{"hooks": {\n"Stop": {}}}', '"hooks.Stop" must be an array, at line 2'],
])("%j is refused", (text, message) => {
  expect(() => add(text)).toThrow(message);
});
