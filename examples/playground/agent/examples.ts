interface Example {
  title: string;
  request: string;
  entries: object[];
}

const repeat = (count: number, entries: (index: number) => object | object[]): object[] =>
  Array.from({ length: count }, (_, index) => entries(index)).flat();

const shell = (command: string, result: string, exitCode = 0) => ({
  tool: "bash",
  args: { command },
  result,
  exitCode,
});

const read = (path: string, result: string) => ({
  tool: "read_file",
  args: { path },
  result,
});

const manifest = read("package.json", '{ "name": "shop", "scripts": { "test": "vitest run" } }');
const cart = read("src/cart.js", 'import { format } from "date-kit";\nexport const due = format;');

const PROMISES = [
  "I will now update the changelog.",
  "Let me update the changelog now.",
  "Next, I will update the changelog.",
];

/** Made up to show one behaviour each; none is a real agent's run. */
export const EXAMPLES: Example[] = [
  {
    title: "Stuck: the same failing command",
    request: "Get the tests to pass.",
    entries: [
      manifest,
      cart,
      ...repeat(10, () => shell("npm test", "Error: Cannot find module 'date-kit'", 1)),
    ],
  },
  {
    title: "Stuck: reading in a circle",
    request: "Find out where the due date is set.",
    entries: repeat(6, () => [manifest, cart, shell("grep -rn dueDate src", "", 1)]),
  },
  {
    title: "Stuck: promises, and no call",
    request: "Update the changelog.",
    entries: [manifest, ...repeat(8, () => PROMISES.map((reply) => ({ reply })))],
  },
  {
    title: "Healthy: one test, run after each fix",
    request: "Get the tests to pass.",
    entries: [
      ...["tax", "discount", "shipping", "total"].flatMap((name, index) => [
        shell("npm test", `FAIL ${name}.test.js: ${name} is not defined\n${4 - index} failed`, 1),
        {
          tool: "edit_file",
          args: { path: `src/${name}.js`, add: `export { ${name} };` },
          result: "Saved.",
        },
      ]),
      shell("npm test", "12 passed"),
    ],
  },
  {
    title: "Healthy: repeats that were asked for",
    request: "Run the flaky test 8 times, and tell me if it ever fails.",
    entries: repeat(8, () => shell("npm test -- cart", "1 passed")),
  },
];
