import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addWorktree } from "../hook/support.js";
import { AGENTS } from "./support/agents.js";
import { startConversation } from "./support/conversation.js";
import { MOST_PASSES } from "./support/model.js";
import { FAILING, healthyTask, NOTICE, repeating } from "./support/scripts.js";

const { claude, codex, copilot, gemini, opencode, qwen } = AGENTS;

/** With no screen, Codex and Qwen Code print a refused call's feedback, but no hook's message. */
const reasonIn = (agent) =>
  [codex, qwen].includes(agent) ? /\[loopbrake\] .+ will be refused/ : NOTICE;

/** Those that print what a hook tells the person alone, even with no screen. */
const SHOW_MESSAGES = [claude, copilot, gemini];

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
    // Nothing can end Codex's turn, and this model does not listen. Two others end at the next call.
    const extra = Number([copilot, qwen].includes(agent));
    if (agent !== codex) expect(loop.passes).toHaveLength(runs + extra);
    if (SHOW_MESSAGES.includes(agent)) expect(loop.shown).toContain("loopbrake hook allow");

    const next = await conversation.turn("Look around instead.", healthyTask(agent));
    expect(next.shown).toContain("All done.");
    expect(conversation.log().slice(runs)).toEqual(["first", "last"]);
    expect(mentions([...loop.passes, ...next.passes], "hook allow")).toBe(false);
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

  test("runs the project's own copy of loopbrake, and goes on unguarded without it", async () => {
    const conversation = await startConversation(agent);
    conversation.addPackage();
    expect(conversation.installHook()).not.toContain("a path on this machine");
    const { shown } = await conversation.turn("Read the notes.", repeating(agent.shell(FAILING)));
    expect(shown).toMatch(reasonIn(agent));
    expect(conversation.hook("status")).toMatch(/working\n(.+\n)+ {2}last ran {2}\d{4}/);

    rmSync(join(conversation.project, "node_modules"), { recursive: true });
    const next = await conversation.turn("Look around instead.", healthyTask(agent));
    expect(conversation.log().slice(-2)).toEqual(["first", "last"]);
    expect(next.shown).not.toContain("Cannot find module");
    expect(mentions(next.passes, "Not guarding")).toBe(false);
    if (SHOW_MESSAGES.includes(agent)) expect(next.shown.match(/Not guarding/g)).toHaveLength(1);
  });
});

test("a person overrules Claude Code's hook for one command, and for no other", async () => {
  const conversation = await startConversation(claude);
  const { project } = conversation;
  const script = 'echo migrated >> log; echo "Applied one migration."';
  writeFileSync(join(project, "migrate.sh"), script, { mode: 0o755 });
  conversation.addPackage();
  conversation.installHook();
  const migrate = (pass) =>
    pass <= 15 ? { calls: [claude.shell("./migrate.sh")] } : { text: "All done." };

  const halted = await conversation.turn("Migrate.", migrate);
  expect(halted.shown).toMatch(NOTICE);
  const before = conversation.log().length;
  expect(before).toBeLessThan(15);

  expect(conversation.hook("allow")).toContain("./migrate.sh");
  const allowed = await conversation.turn("Go on.", migrate);
  expect(allowed.shown).toContain("All done.");
  expect(conversation.log()).toHaveLength(before + 15);

  const other = await conversation.turn("Read the notes.", repeating(claude.shell(FAILING)));
  expect(other.shown).toMatch(NOTICE);
  expect(conversation.hook("log").match(/ halt .+/g)).toEqual([
    expect.stringContaining("Bash ./migrate.sh"),
    expect.stringContaining(`Bash ${FAILING}`),
  ]);

  const worktree = addWorktree(project, join(project, "..", "a worktree"));
  const apart = await conversation.turn(
    "Read the notes.",
    repeating(claude.shell(FAILING)),
    worktree,
  );
  expect(apart.shown).toMatch(NOTICE);
  expect(conversation.log(worktree).length - conversation.log().length).toBeLessThanOrEqual(10);
});

describe("Copilot CLI, which also runs Claude Code's hook,", () => {
  async function withHooks(...names: string[]) {
    const conversation = await startConversation(copilot);
    for (const name of names) conversation.hook("install", name);
    return conversation;
  }

  test("counts each call once, whichever hooks there are", async () => {
    const counts = [];
    for (const names of [["copilot"], ["claude"], ["claude", "copilot"]]) {
      const conversation = await withHooks(...names);
      await conversation.turn("Read the notes.", repeating(copilot.shell(FAILING)));
      counts.push([conversation.log().length, conversation.hook("log").match(/ halt /g).length]);
    }
    expect(counts).toEqual(Array(3).fill([counts[0][0], 1]));
  });

  test("finishes a poll whose result moves on", async () => {
    const conversation = await withHooks("claude");
    writeFileSync(
      join(conversation.project, "states"),
      "queued fetching building linking testing packing signing live".replaceAll(" ", "\n"),
    );
    const poll = copilot.shell("echo ran >> log; sed -n $(wc -l < log)p states");
    const { shown } = await conversation.turn("Wait for it.", (pass) =>
      pass <= 8 ? { calls: [poll] } : { text: "All done." },
    );
    expect(conversation.log()).toHaveLength(8);
    expect(shown).not.toContain("[loopbrake]");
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
  [copilot, "task", { agent_type: "general-purpose", name: "reader" }],
  [qwen, "agent", { subagent_type: "general-purpose", run_in_background: false }],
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
