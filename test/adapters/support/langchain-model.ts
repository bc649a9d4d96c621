import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "langchain";

/** Answers with the tool calls that `reply(n)` gives for its nth request, or "Done." for none. */
export class ScriptedChatModel extends BaseChatModel {
  prompts = [];
  reply: (request: number) => { name: string; args: object }[];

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
    const calls = this.reply(request).map((call, n) => ({ ...call, id: `call-${request}-${n}` }));
    const message = new AIMessage({ content: calls.length ? "" : "Done.", tool_calls: calls });
    return { generations: [{ text: message.text, message }] };
  }
}
