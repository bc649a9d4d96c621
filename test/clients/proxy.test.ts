import { describe, expect, test } from "vitest";
import { AGENTS } from "./support/agents.js";
import { startConversation } from "./support/conversation.js";
import { FAILING, healthyTask, NOTICE, repeating } from "./support/scripts.js";

const ENFORCING = ["--agent-rules", "enforce"];
const LOOP = "Let me look at that once more before I answer. ".repeat(6000);

describe.each(Object.values(AGENTS))("$name", (agent) => {
  /** The healthy task finishes, and runs its commands. */
  async function expectToGoOn(conversation) {
    const before = conversation.log().length;
    const { status, shown, passes } = await conversation.turn("Look around.", healthyTask(agent));
    expect({ status, passes: passes.length }).toEqual({ status: 0, passes: 4 });
    expect(shown).toContain("All done.");
    expect(conversation.log().slice(before)).toEqual(["first", "last"]);
    return passes;
  }

  test("finishes a healthy task untouched", async () => {
    const passes = await expectToGoOn(await startConversation(agent, { proxy: ENFORCING }));
    expect(passes.at(-1).body).not.toContain("[loopbrake]");
  });

  const loops = {
    text: { text: LOOP },
    reasoning: { reasoning: LOOP, text: "Never reached." },
    "a call's input": { calls: [agent.shell(`echo ran >> log # ${LOOP}`)] },
  };

  test.each(Object.keys(loops))("ends its turn at a loop in %s, and goes on", async (place) => {
    // A call must be kept back even when the loop outlasts --hold-calls.
    const proxy = [...ENFORCING, "--hold-calls", "0.001"];
    const conversation = await startConversation(agent, { proxy });
    const { status, shown, passes } = await conversation.turn("Think.", () => loops[place]);
    expect({ status, passes: passes.length }).toEqual({ status: 0, passes: 1 });
    expect(shown).toMatch(NOTICE);
    expect(conversation.log()).toEqual([]);
    // Gemini sends a call whole, so there is no generation left to cancel.
    if (!loops[place].calls) expect(await passes[0].cancelled).toBe(true);
    await expectToGoOn(conversation);
  });

  test("is warned, then halted with the reason, and goes on", async () => {
    const conversation = await startConversation(agent, { proxy: ENFORCING });
    const { status, shown, passes } = await conversation.turn(
      "Read the notes.",
      repeating(agent.shell(FAILING)),
    );
    expect(status).toBe(0);
    expect(passes.length).toBeLessThanOrEqual(10);
    expect(passes.at(-1).body).toContain("[loopbrake]");
    expect(shown).toMatch(NOTICE);
    await expectToGoOn(conversation);
  });
});
