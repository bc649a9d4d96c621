import { type Message, replyTo } from "./reply.js";

const STORAGE_KEY = "loopbrake-chat-1";

const byId = <Found extends HTMLElement>(id: string) => document.getElementById(id) as Found;
const log = byId("messages");
const problem = byId("problem");
const settings = byId<HTMLFormElement>("settings");
const composer = byId<HTMLFormElement>("composer");
const input = composer.elements.namedItem("message") as HTMLInputElement;

const history: Message[] = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "[]");
const save = () => localStorage.setItem(STORAGE_KEY, JSON.stringify(history));
let replying: AbortController | undefined;

function fill(bubble: HTMLElement, { role, content, note }: Message): HTMLElement {
  const text = Object.assign(document.createElement("p"), { textContent: content.trim() });
  const small = Object.assign(document.createElement("small"), { textContent: note });
  bubble.className = role;
  bubble.replaceChildren(text, ...(note ? [small] : []));
  scrollTo(0, document.body.scrollHeight);
  return bubble;
}

const show = (message: Message) => fill(log.appendChild(document.createElement("div")), message);

async function send(content: string, signal: AbortSignal): Promise<void> {
  const form = new FormData(settings);
  const server = String(form.get("server"));
  const chosen = { server, maxTokens: Number(form.get("limit")), trim: form.has("trim") };
  const question: Message = { role: "user", content };
  let reply: Message = { role: "assistant", content: "" };
  const asked = show(question);
  const answered = show(reply);
  try {
    for await (reply of replyTo([...history, question], chosen, signal)) fill(answered, reply);
    signal.throwIfAborted();
    history.push(question, reply);
    save();
  } catch (error) {
    if (signal.aborted) return;
    asked.remove();
    answered.remove();
    input.value = content;
    problem.textContent = `No reply from ${server}: ${(error as Error).message}`;
  }
}

composer.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (replying || !settings.reportValidity()) return;
  const content = input.value;
  input.value = "";
  problem.textContent = "";
  replying = new AbortController();
  log.ariaBusy = "true";
  await send(content, replying.signal);
  log.ariaBusy = "false";
  replying = undefined;
});

composer.addEventListener("reset", () => {
  replying?.abort();
  history.length = 0;
  save();
  log.replaceChildren();
  problem.textContent = "";
});

history.forEach(show);
