/** The smoke suite. It reports what it saw as JSON, which must be the same on every runtime. */
import { createAgentGuard, createStreamGuard, trimLoop } from "loopbrake";
import { withRecovery } from "loopbrake/recovery";
import { createGuardTransform, guardStream } from "loopbrake/streams";
import { createTokenGuard } from "loopbrake/tokens";

const OPENING = "Let us see. ";
const BLOCK = "Снова и снова, 又一次 🔁. ";
const LOOP = OPENING + BLOCK.repeat(2000);

const ONLY_PERIOD = { preset: "strict", rules: { drift: false, "duplicate-lines": false } };

/** Cuts by UTF-16 unit or by byte, so that some characters arrive in halves. */
function* pieces(whole, size = 3) {
  for (let at = 0; at < whole.length; at += size) yield whole.slice(at, at + size);
}

function judge(chunks, options) {
  const guard = createStreamGuard(options);
  for (const chunk of chunks) if (guard.push(chunk).action === "stop") break;
  const { finding = null } = guard;
  guard.close();
  return finding;
}

function webStreamOf(chunks) {
  return new ReadableStream({
    pull(controller) {
      const { done, value } = chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
  });
}

async function drain(stream) {
  let text = "";
  for await (const chunk of stream) text += chunk;
  return text;
}

const stopOf = (stream) => drain(stream).catch(({ name, trimmed }) => ({ name, trimmed }));

const checks = {
  exactLoop: (options) => judge(pieces(LOOP), { ...options, ...ONLY_PERIOD }),

  exactLoopInBytes: (options) =>
    judge(pieces(new TextEncoder().encode(LOOP), 7), { ...options, ...ONLY_PERIOD }),

  trimmed: (options) => trimLoop(LOOP, checks.exactLoop(options)),

  tokenIds(options) {
    const vocabulary = Array.from({ length: 256 }, (_, byte) => Uint8Array.of(byte));
    const guard = createTokenGuard({ ...options, vocabulary });
    const ids = Uint32Array.from(new TextEncoder().encode(LOOP));
    const reports = guard.step(new Uint32Array(ids.length).fill(guard.open()), ids);
    guard.close();
    return reports.map(({ finding }) => [finding.action, finding.evidence.token]);
  },

  countingLoop(options) {
    const line = (_, n) => `Step ${n}: we must quickly verify the job before going any further.\n`;
    return judge(Array.from({ length: 2000 }, line), options);
  },

  healthy(options) {
    const word = (_, n) => `${(Math.imul(n + 1, 0x9e3779b1) >>> 0).toString(36)} `;
    return judge(Array.from({ length: 20_000 }, word), options);
  },

  /** Enough streams at once to make wasm memory grow under the ones already open. */
  manyStreams(options) {
    const guards = Array.from({ length: 500 }, () => createStreamGuard(options));
    for (const piece of pieces(LOOP, 1000)) for (const guard of guards) guard.push(piece);
    const offsets = new Set(guards.map((guard) => guard.finding.evidence.offset));
    for (const guard of guards) guard.close();
    return [...offsets];
  },

  async agent(options) {
    const call = { name: "read_file", args: { path: "a.txt" } };
    const actions = [];
    let agent = await createAgentGuard({ ...options, preset: "strict" });
    while (!agent.halted && actions.length < 10) {
      agent.beforeTool(call);
      actions.push(agent.afterTool(call, { output: "nothing new" }).action);
      agent = await createAgentGuard({ ...options, preset: "strict", restore: agent.snapshot() });
    }
    return actions;
  },

  iterable: (options) => stopOf(guardStream(webStreamOf(pieces(LOOP)), options)),

  transform: (options) =>
    stopOf(webStreamOf(pieces(LOOP)).pipeThrough(createGuardTransform(options))),

  recovery: (options) =>
    withRecovery([], ({ attempt }) =>
      drain(guardStream(webStreamOf(pieces(attempt === 1 ? LOOP : "Recovered.")), options)),
    ),
};

export async function smoke(options = {}) {
  const seen = {};
  try {
    for (const [name, check] of Object.entries(checks)) seen[name] = await check(options);
  } catch ({ code, message }) {
    return JSON.stringify({ error: { code, message } });
  }
  return JSON.stringify(seen);
}
