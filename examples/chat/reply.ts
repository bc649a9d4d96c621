/** All that this page has to do with loopbrake: the SDK gets a guarded `fetch`. */
import { type Finding, trimLoop } from "loopbrake";
import { guardFetch } from "loopbrake/fetch";
import OpenAI from "openai";

export interface Message {
  role: "user" | "assistant";
  content: string;
  /** Why the reply was cut short. It is shown, and not sent to the model. */
  note?: string;
}

export interface Settings {
  server: string;
  maxTokens: number;
  trim: boolean;
}

/** Yields the reply each time that it grows. */
export async function* replyTo(
  history: Message[],
  { server, maxTokens, trim }: Settings,
  signal: AbortSignal,
): AsyncGenerator<Message> {
  const openai = new OpenAI({
    baseURL: `${server.replace(/\/(v1\/?)?$/, "")}/v1`,
    fetch: guardFetch({ trim }),
    // A local server needs no key, so there is none for the page to give away.
    apiKey: "none",
    dangerouslyAllowBrowser: true,
    maxRetries: 0,
  });
  const messages = history.map(({ role, content }) => ({ role, content }));
  const stream = await openai.chat.completions.create(
    { model: "local", messages, max_tokens: maxTokens, stream: true },
    { signal },
  );
  let content = "";
  for await (const chunk of stream) {
    content += chunk.choices[0]?.delta.content ?? "";
    const { loopbrake } = chunk as { loopbrake?: Finding };
    if (loopbrake && trim) content = withOneCopy(content, loopbrake);
    yield { role: "assistant", content, note: loopbrake && noteOn(loopbrake) };
  }
}

/**
 * A stream cannot take back the few copies that went out before the loop was suspected, but a page
 * can. `trimLoop` takes a plain answer: it knows nothing of reasoning, and closes no code block.
 */
function withOneCopy(answer: string, finding: Finding): string {
  const inAnswer = "channel" in finding.evidence && finding.evidence.channel === "text";
  return inAnswer && !/<\/think>|```/.test(answer) ? trimLoop(answer, finding) : answer;
}

const noteOn = ({ action, message }: Finding): string =>
  `${action === "stop" ? "Stopped." : "The token limit came in a loop."} ${message}`;
