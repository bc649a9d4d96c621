import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { PACKAGE } from "../hook/support.js";
import { AGENTS } from "./support/agents.js";
import { startConversation } from "./support/conversation.js";
import { MOST_PASSES } from "./support/model.js";
import { FAILING, healthyTask, NOTICE, repeating } from "./support/scripts.js";

const { claude, codex, opencode } = AGENTS;

/** `codex exec` prints a refused call's feedback, but no hook's message. */
const reasonIn = (agent) => (agent === codex ? /\[loopbrake\] .+ will be refused/ : NOTICE);

const mentions = (passes, text: string) => passes.some(({ body }) => body.includes(text));

describe.each(Object.values(AGENTS))("$name", (agent) => {
  test("repeats a failing command to the end when nothing guards it", async () => {
    const conversation = await startConversation(agent);
    await conversation.turn("Read the notes.", repeating(agent.shell(FAILING)));
    expect(conversation.log()).toHaveLength(MOST_PASSES);
  });

  test("finishes a healthy task untouched, though eight calls fail side by side", async () => {
    const conversation = await startConversation(agent);
    conversation.installHook();
    const { status, shown, passes } = await conversation.turn("Look around.", healthyTask(agent));
    expect({ status, log: conversation.log() }).toEqual({ status: 0, log: ["first", "last"] });
    expect(shown).toContain("All done.");
    expect(shown).not.toContain("[loopbrake]");
    expect(mentions(passes, "[loopbrake]")).toBe(false);
  });

  test("is warned, then halted with the reason, and goes on at the next message", async () => {
    const conversation = await startConversation(agent);
    conversation.installHook();
    const loop = await conversation.turn("Read the notes.", repeating(agent.shell(FAILING)));
    const runs = conversation.log().length;
    expect(runs).toBeLessThanOrEqual(10);
    expect(mentions(loop.passes.slice(0, runs), "[loopbrake]")).toBe(true);
    expect(loop.shown).toMatch(reasonIn(agent));
    // Nothing can end Codex's turn, and this model does not listen.
    if (agent !== codex) expect(loop.passes).toHaveLength(runs);

    const next = await conversation.turn("Look around instead.", healthyTask(agent));
    expect(next.shown).toContain("All done.");
    expect(conversation.log().slice(runs)).toEqual(["first", "last"]);
  });

  test("has a blocked call kept from running, by a hook in the user's settings", async () => {
    const conversation = await startConversation(agent);
    const others = ["identical-call", "error-cluster", "stagnation"];
    const limits = ["repeated-call.warnCalls=2", "repeated-call.blockCalls=3"];
    const settings = [...others.map((rule) => `${rule}=off`), ...limits];
    conversation.installHook(["--user", ...settings.flatMap((setting) => ["--set", setting])]);
    const { shown, passes } = await conversation.turn("Read the notes.", (pass) =>
      pass <= 3 ? { calls: [agent.shell(FAILING)] } : { text: "All done." },
    );
    expect(conversation.log()).toHaveLength(2);
    expect(passes.at(-1).body).toContain("make a different call");
    expect(shown).toContain("All done.");
  });

  test("runs the project's own copy of loopbrake", async () => {
    const conversation = await startConversation(agent);
    const modules = join(conversation.project, "node_modules");
    mkdirSync(modules);
    symlinkSync(PACKAGE, join(modules, "loopbrake"));
    expect(String(conversation.installHook())).not.toContain("a path on this machine");
    const { shown } = await conversation.turn("Read the notes.", repeating(agent.shell(FAILING)));
    expect(shown).toMatch(reasonIn(agent));
  });
});

const PATCH = "*** Begin Patch\n*** Update File: notes\n@@\n-absent\n+new\n*** End Patch";

test.each([
  [
    "claude",
    (file_path) => ({ name: "Edit", args: { file_path, old_string: "absent", new_string: "new" } }),
  ],
  ["codex", () => codex.shell(`apply_patch <<'EOF'\n${PATCH}\nEOF`)],
  [
    "opencode",
    (filePath) => ({ name: "edit", args: { filePath, oldString: "absent", newString: "new" } }),
  ],
])("%s is halted on an edit that never applies, which has no result event", async (name, edit) => {
  const conversation = await startConversation(AGENTS[name]);
  const notes = join(conversation.project, "notes");
  writeFileSync(notes, "present\n");
  conversation.installHook();
  const { shown, passes } = await conversation.turn("Edit the notes.", repeating(edit(notes)));
  expect(mentions(passes.slice(0, 5), "[loopbrake]")).toBe(true);
  expect(shown).toMatch(reasonIn(AGENTS[name]));
});

test.each([
  [claude, "Agent", { subagent_type: "general-purpose", run_in_background: false }],
  [opencode, "task", { subagent_type: "general" }],
])("a sub-agent is halted, and its parent goes on (%#)", async (agent, name, settings) => {
  const conversation = await startConversation(agent);
  conversation.installHook();
  const delegation = {
    name,
    args: { description: "Read", prompt: "Read the notes.", ...settings },
  };
  const parent = [{ calls: [delegation] }, { calls: [agent.shell("echo parent >> log")] }];
  const { shown, passes } = await conversation.turn("Have a helper do it.", (_, request) =>
    request.includes("Have a helper do it.")
      ? (parent.shift() ?? { text: "All done." })
      : { calls: [agent.shell(FAILING)] },
  );
  expect(conversation.log()).toContain("parent");
  expect(passes.length).toBeLessThan(MOST_PASSES);
  expect(shown).toContain("All done.");
});
