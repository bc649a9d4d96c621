// A continuous-batching decode loop under a token guard. Run: node examples/batch-decode.js
// The model is scripted, so it needs no weights: put your own forward pass in `decode`.

import { createTokenGuard } from "loopbrake/tokens";

const BATCH_ROWS = 2;
const MAX_TOKENS = 10_000;

const waiting = [
  { name: "jars", prompt: "How many jars are left?", script: " Eleven jars remain." },
  { name: "proof", prompt: "Prove it.", script: " Wait, let me check that again.", loops: true },
  { name: "poem", prompt: "Write a poem.", script: " The sea, the sea,", loops: true },
  { name: "port", prompt: "Which port is it on?", script: " It listens on port 8080." },
];

const wordsOf = ({ script }) => script.split(/(?= )/);
const vocabulary = ["</s>", ...new Set(waiting.flatMap(wordsOf))];
const END = 0;

/** One forward pass: the next id of each row. */
const decode = (rows) =>
  Uint32Array.from(rows, ({ request, length }) => {
    const words = wordsOf(request);
    const word = words[request.loops ? length % words.length : length];
    return word ? vocabulary.indexOf(word) : END;
  });

const guard = createTokenGuard({ vocabulary });
/** By the guard's number for its sequence. */
const running = new Map();
let step = 0;

function join(request) {
  running.set(guard.open({ prompt: request.prompt }), { request, length: 0 });
  console.log(`step ${step}: ${request.name} joins`);
}

function leave(sequence, how) {
  console.log(`step ${step}: ${running.get(sequence).request.name} ${how}`);
  guard.release(sequence);
  running.delete(sequence);
}

while (waiting.length || running.size) {
  while (waiting.length && running.size < BATCH_ROWS) join(waiting.shift());

  const sequences = Uint32Array.from(running.keys());
  const ids = decode([...running.values()]);
  step++;

  for (const { sequence, finding } of guard.step(sequences, ids)) {
    if (finding.action === "stop") leave(sequence, `is stopped: ${finding.message}`);
  }
  sequences.forEach((sequence, at) => {
    const row = running.get(sequence);
    if (!row) return;
    if (ids[at] === END) leave(sequence, "finishes");
    else if (++row.length === MAX_TOKENS) leave(sequence, "runs out of tokens");
  });
}
guard.close();
