/** The items of `@openai/agents`, which are those of the Responses API under other names. */
import type { MessageFormat } from "../../conversation/history.js";
import { fields, string } from "../../json/read.js";
import { history as responses } from "../../protocols/responses/history.js";

export const openaiAgents: MessageFormat = {
  entries(message) {
    const item = fields(message);
    return responses.entries({
      ...item,
      type: string(item.type).replace(/_result$/, "_output"),
      call_id: item.callId,
      content: item.rawContent ?? item.content,
      output: fields(item.output).text ?? item.output,
    });
  },
};
