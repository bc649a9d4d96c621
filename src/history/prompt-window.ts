import type { HistoryEntry, MessageFormat } from "../conversation/history.js";
import { promptOfMessages } from "../conversation/prompt.js";

/** Enough for what a model may be copying, and few enough to read again for every pass. */
const MAX_RESULTS = 16;
const MAX_MESSAGES = 16;

const AS_THEY_ARE: MessageFormat = { entries: (entry) => [entry as HistoryEntry] };

/** The latest words of people and tools, from which a pass in a history gets its prompt. */
export class PromptWindow {
  #messages: HistoryEntry[] = [];
  #results: HistoryEntry[] = [];

  get prompt(): string {
    return promptOfMessages(AS_THEY_ARE, [...this.#messages, ...this.#results]);
  }

  add(entry: HistoryEntry): void {
    if (entry.kind === "result") this.#results = [...this.#results, entry].slice(-MAX_RESULTS);
    if (entry.kind !== "user") return;
    this.#messages = [...this.#messages, entry].slice(-MAX_MESSAGES);
    this.#results = [];
  }
}
