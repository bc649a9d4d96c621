/** The input that a release was given when it wrote the fixtures. */

export const LOOP = "I will water the ferns before I leave the house. ".repeat(400);

export const healthyText = (seed) =>
  `Shelf ${seed} holds ${seed * 7} jars, and the ones at the back were sealed in autumn.`;

const read = (path, output) => [{ name: "read_file", args: { path } }, { output }];
export const STUCK = [
  { name: "bash", args: { command: "make seeds" } },
  { output: "Error: no rule to make target 'seeds'", exitCode: 2 },
];

function step(agent, [call, result]) {
  const verdict = agent.beforeTool(call);
  return verdict.action === "continue" ? agent.afterTool(call, result) : verdict;
}

/** Repeats one failing call, and returns each verdict's action. */
export const getStuck = (agent, calls) =>
  Array.from({ length: calls }, () => step(agent, STUCK).action);

function explore(agent) {
  step(agent, read("beds.txt", "north bed: leeks\nsouth bed: beans"));
  step(agent, read("tools.txt", "spade\nrake\ntwine"));
  agent.milestone("plan read", { beds: 2 });
  agent.compacted();
  const pass = agent.stream();
  pass.push("The beans go in first.");
  pass.close();
  step(agent, [
    { name: "write_file", args: { path: "beds.txt", content: "north bed: kale" }, timestamp: 7 },
    { output: "saved", file: { path: "beds.txt", hash: "b", hashBefore: "a" } },
  ]);
}

/** By the name of its snapshot, what a run did before it was saved. */
export const RUNS = {
  "mid-run"(agent) {
    explore(agent);
    getStuck(agent, 3);
  },
  halted(agent) {
    explore(agent);
    getStuck(agent, 8);
  },
  children(agent) {
    explore(agent);
    getStuck(agent.child("digger"), 3);
    getStuck(agent.child("digger").child("weeder"), 8);
  },
};

/** A chat history in which the same call has failed `calls` times. */
export const stuckMessages = (calls) => [
  { role: "user", content: "Order the seeds." },
  ...Array.from({ length: calls }, (_, at) => {
    const [{ name, args }, { output }] = STUCK;
    const id = `call_${at}`;
    const call = { id, type: "function", function: { name, arguments: JSON.stringify(args) } };
    return [
      { role: "assistant", content: null, tool_calls: [call] },
      { role: "tool", tool_call_id: id, content: output },
    ];
  }).flat(),
];

/** Labelled generations and an agent's run, as lines for `scan` and `calibrate`. */
export const RECORDS = [
  ...Array.from({ length: 80 }, (_, at) => ({ text: healthyText(at), label: "healthy" })),
  { id: "ferns", text: LOOP, label: "loop" },
]
  .map((record) => `${JSON.stringify(record)}\n`)
  .join("");

const sse = (event) =>
  `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
const ndjson = (event) => `${JSON.stringify(event)}\n`;
const pieces = LOOP.match(/.{1,12}/g);
const place = { item_id: "msg_1", output_index: 0, content_index: 0 };

/** By protocol, the start of a reply that loops. */
export const LOOPING_STREAMS = {
  chat: pieces
    .map((content) => ({ id: "1", choices: [{ index: 0, delta: { content } }] }))
    .map(sse),
  completions: pieces.map((text) => ({ id: "1", choices: [{ index: 0, text }] })).map(sse),
  responses: [
    { type: "response.created", response: { id: "resp_1", status: "in_progress", output: [] } },
    {
      type: "response.output_item.added",
      output_index: 0,
      item: { id: "msg_1", type: "message", role: "assistant", content: [] },
    },
    { type: "response.content_part.added", ...place, part: { type: "output_text", text: "" } },
    ...pieces.map((delta) => ({ type: "response.output_text.delta", ...place, delta })),
  ].map(sse),
  anthropic: [
    { type: "message_start", message: { id: "msg_1", role: "assistant", content: [], usage: {} } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    ...pieces.map((text) => ({
      type: "content_block_delta",
      index: 0,
      delta: { type: "text_delta", text },
    })),
  ].map(sse),
  ollamaChat: pieces
    .map((content) => ({ message: { role: "assistant", content }, done: false }))
    .map(ndjson),
  ollamaGenerate: pieces.map((response) => ({ response, done: false })).map(ndjson),
};
