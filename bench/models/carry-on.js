// After a loop in the answer, does one more request with other sampling finish the reply? Compared
// with a plain stop, and with a repetition penalty on every request. It needs a running llama-server:
//
//   node bench/models/carry-on.js http://127.0.0.1:8080
//
// Replies are kept in build/carry-on.jsonl, so a run can be resumed. Delete that file to start anew.

import { appendFileSync, readFileSync } from "node:fs";
import { createStreamGuard, trimLoop } from "loopbrake";
import OpenAI from "openai";

const LOOPS = 50;
const AT_ONCE = 16;
/** A short first reply finds the prompts that loop. The plain stop then shows that they really do. */
const FIRST = { temperature: 0, max_tokens: 400 };
const PLAIN = { temperature: 0, max_tokens: 1200 };
const PENALISED = { temperature: 0, repeat_penalty: 1.1, max_tokens: 400 };
/** Without `repeat_last_n`, llama-server penalises only the last 64 tokens. */
const CARRY_ON = { temperature: 0.7, frequency_penalty: 0.5, repeat_last_n: 1024, max_tokens: 800 };

const [origin] = process.argv.slice(2);
if (!origin) throw new Error("give the address of a llama-server, such as http://127.0.0.1:8080");
const client = new OpenAI({ baseURL: `${origin}/v1`, apiKey: "none", timeout: 3_600_000 });

const { tasks, topics } = JSON.parse(readFileSync(new URL("prompts.json", import.meta.url)));
// The first two tasks are those on which a small model loops most.
const verse = tasks.slice(0, 2);
const prompts = topics.flatMap((topic) => verse.map((task) => task.replace("{}", topic)));

const file = new URL("../../build/carry-on.jsonl", import.meta.url);
const lines = readFileSync(file, { encoding: "utf8", flag: "a+" }).split("\n").filter(Boolean);
const kept = new Map(lines.map((line) => JSON.parse(line)));

/** Streams a reply that begins with `start`, until it ends or the guard stops it. */
async function generate(prompt, sampling, start) {
  const messages = [{ role: "user", content: prompt }];
  if (start) messages.push({ role: "assistant", content: start });
  const request = { messages, ...sampling, seed: 1, stream: true };
  const guard = createStreamGuard({ prompt });
  const reply = { prompt, text: start, tokens: 0 };
  guard.push(start);
  for await (const { choices } of await client.chat.completions.create(request)) {
    const text = choices[0]?.delta.content ?? "";
    reply.text += text;
    reply.tokens += text ? 1 : 0;
    reply.finish ??= choices[0]?.finish_reason;
    if (guard.push(text).action === "stop") break;
  }
  // Asked of a reply that ended by itself too, which is no success if it ended in a loop.
  const loop = guard.cutOff();
  guard.close();
  if (loop.action === "continue") return { ...reply, ending: reply.finish };
  return { ...reply, ending: loop.action === "stop" ? "stopped" : "named", loop };
}

async function ask(prompt, sampling, start = "") {
  const key = JSON.stringify([prompt, sampling, start]);
  if (!kept.has(key)) {
    kept.set(key, await generate(prompt, sampling, start));
    appendFileSync(file, `${JSON.stringify([key, kept.get(key)])}\n`);
  }
  return kept.get(key);
}

/** Keeps the server's slots busy. */
async function each(items, work) {
  const waiting = [...items];
  const replies = [];
  const worker = async () => {
    while (waiting.length) replies.push(await work(waiting.shift()));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, worker));
  return replies;
}

const ENDINGS = {
  stop: "ended by themselves",
  stopped: "were stopped",
  named: "ended in a loop",
  length: "met the limit",
};

function show(name, replies) {
  const tokens = replies.map((reply) => reply.tokens).sort((a, b) => a - b);
  const mean = Math.round(tokens.reduce((sum, count) => sum + count) / tokens.length);
  const median = tokens[tokens.length >> 1];
  const counts = Object.entries(ENDINGS).map(
    ([ending, words]) => `${replies.filter((reply) => reply.ending === ending).length} ${words}`,
  );
  console.log(`${name}: of ${replies.length}, ${counts.join(", ")}`);
  console.log(`  tokens: mean ${mean}, median ${median}`);
}

const isLooping = ({ loop, finish }) => loop && finish !== "stop";
const first = await each(prompts, (prompt) => ask(prompt, FIRST));
const loops = first.filter(isLooping).slice(0, LOOPS);
show("All prompts, greedy", first);

const carryOn = ({ prompt, text, loop }) => ask(prompt, CARRY_ON, trimLoop(text, loop));
show(`The loops, carried on with ${JSON.stringify(CARRY_ON)}`, await each(loops, carryOn));

const penalise = ({ prompt }) => ask(prompt, PENALISED);
show(`The loops, with ${JSON.stringify(PENALISED)} from the start`, await each(loops, penalise));

const goOn = ({ prompt, text }) => ask(prompt, PLAIN, text);
show("The loops, left to go on to a plain stop", await each(loops, goOn));
