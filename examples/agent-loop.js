// An agent loop with no framework that handles every action. Run: node examples/agent-loop.js
// The model and the person are scripted, so it needs no key: put your own in their place.

import { createAgentGuard } from "loopbrake";

const tools = {
  read_file: ({ path }) => (path === "config.json" ? '{ "port": 80 }' : "port = 8080"),
  search: ({ text }) => `No matches for ${text}`,
};

/** A model that ignores advice: it rambles, promises, searches in vain and reads one file again. */
function model(messages) {
  const told = (text) => messages.some(({ content }) => content.includes(text));
  const tokens = told("Look in") ? ["Reading it."] : ["Still looking."];
  if (messages.length === 1) return { tokens: Array(500).fill("Let me think about the port. ") };
  if (!told("Go on.")) return { tokens: ["I will look for it now."] };
  if (told("8080")) return { tokens: ["The port is 8080."] };
  if (told("Look in")) return { tokens, call: { name: "read_file", args: { path: "app.toml" } } };
  if (messages.length % 5 === 0)
    return { tokens, call: { name: "read_file", args: { path: "config.json" } } };
  return { tokens, call: { name: "search", args: { text: `port ${messages.length}` } } };
}

const askPerson = async (_question) => "Look in app.toml.";

/** Streams one pass. Returns its text, or the finding that cut it short. */
function generate(agent, tokens) {
  const stream = agent.stream("text");
  try {
    for (const token of tokens) {
      const verdict = stream.push(token);
      // With a real model, abort the request here.
      if (verdict.action === "stop") return { verdict };
    }
    return { text: tokens.join("") };
  } finally {
    stream.close();
  }
}

/** Runs one tool, if the guard allows it. */
function act(agent, call, messages) {
  const before = agent.beforeTool(call);
  if (before.action !== "continue") return before;
  const output = tools[call.name](call.args);
  messages.push({ role: "tool", content: output });
  return agent.afterTool(call, { output });
}

/** For a pass that neither made a call nor gave the answer. */
function goOn(agent, text, messages) {
  messages.push({ role: "assistant", content: text }, { role: "system", content: "Go on." });
  return agent.afterReply(text);
}

async function runAgent(task) {
  const agent = await createAgentGuard({ prompt: task });
  const messages = [{ role: "user", content: task }];
  for (;;) {
    const { tokens, call } = model(messages);
    const pass = generate(agent, tokens);
    if (!call && pass.text?.startsWith("The port is")) return pass.text;
    const verdict =
      pass.verdict ?? (call ? act(agent, call, messages) : goOn(agent, pass.text, messages));
    if (verdict.action !== "continue") console.log(`${verdict.action}: ${verdict.message}`);

    switch (verdict.action) {
      case "warn":
      case "replan":
        messages.push({ role: "system", content: verdict.feedback });
        break;
      case "block":
        // The tool did not run, so the feedback stands in for its result.
        messages.push({ role: "tool", content: verdict.feedback });
        break;
      case "ask":
        messages.push({ role: "user", content: await askPerson(verdict.message) });
        agent.userMessage(messages.at(-1).content);
        break;
      case "stop":
        if (agent.halted) return `Gave up: ${agent.halted.message}`;
        // Only this pass was stopped. Leave its text out, and try again.
        messages.push({ role: "system", content: verdict.feedback });
    }
  }
}

console.log(await runAgent("Which port does the app listen on?"));
