import { history as chat } from "../chat/history.js";
import type { HistoryFormat } from "../protocol.js";

export const history: HistoryFormat = { ...chat, messagesOfReply: ({ message }) => [message] };
