import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "langchain";

/** Answers with the text or the calls that `reply(n)` gives for its nth request, or "Done." for none. */
export class ScriptedChatModel extends BaseChatModel {
  prompts = [];
  reply: (request: number, messages) => string | { name: string; args: object }[];

  constructor(reply: ScriptedChatModel["reply"]) {
    super({});
    this.reply = reply;
  }

  _llmType() {
    return "scripted";
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    const request = this.prompts.push(messages) - 1;
    const reply = this.reply(request, messages);
    const withId = (call, n) => ({ ...call, id: `call-${request}-${n}` });
    const message =
      typeof reply === "string"
        ? new AIMessage(reply)
        : new AIMessage({ content: reply.length ? "" : "Done.", tool_calls: reply.map(withId) });
    return { generations: [{ text: message.text, message }] };
  }
}
