/** Function calls and looping answers, which test/integration/engines' chat model cannot make. */
import { expect, test } from "vitest";
import { guardSession, StreamStoppedError } from "../../src/adapters/node-llama-cpp/index.js";

const sessionThat = (generate) => ({
  getChatHistory: () => [],
  async promptWithMeta(_, options) {
    for (let turn = 0; turn < 2000; turn++) {
      generate(options, turn);
      options.signal.throwIfAborted();
    }
    return { responseText: "Done." };
  },
});

test("a loop in a function's arguments is stopped", async () => {
  const session = sessionThat(({ onFunctionCallParamsChunk }) =>
    onFunctionCallParamsChunk({ callIndex: 0, paramsChunk: "and once more, ".repeat(9) }),
  );
  const stop = await guardSession(session)
    .prompt("Go.")
    .catch((error) => error);
  expect(stop).toBeInstanceOf(StreamStoppedError);
  expect(stop.finding.evidence.channel).toBe("tool-input");
});

test("the same words before each call are no loop", async () => {
  const session = sessionThat(({ onResponseChunk, onFunctionCallParamsChunk }, callIndex) => {
    onResponseChunk({ text: "Let me look at the next file. " });
    onFunctionCallParamsChunk({ callIndex, paramsChunk: `{"file":${callIndex}}`, done: true });
  });
  expect(await guardSession(session).prompt("Go.")).toBe("Done.");
});

test.each([
  ["maxTokens", "cuts the loop out", false],
  ["eogToken", "leaves a repetition that ended", true],
])("at %s, trim %s", async (stopReason, _, isWhole) => {
  const pieces = ["Here it is.\n", ...Array(30).fill("Let me look at that one more time, then.\n")];
  const session = {
    getChatHistory: () => [],
    async promptWithMeta(_, { onResponseChunk }) {
      for (const text of pieces) onResponseChunk({ text });
      return { responseText: pieces.join(""), stopReason };
    },
  };
  let shown = "";
  const onTextChunk = (text) => (shown += text);
  const rules = { period: { stopCopies: 40 }, drift: false };
  const answer = await guardSession(session, { trim: true, rules }).prompt("Go.", { onTextChunk });
  expect(shown).toBe(answer);
  expect(pieces.join("").startsWith(answer.trim())).toBe(true);
  expect(answer === pieces.join("")).toBe(isWhole);
});
