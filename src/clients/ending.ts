import { markFeedback } from "../conversation/feedback.js";
import type { Finding } from "../core/verdict.js";
import type { NoticeEnding } from "./client.js";

/** What a person reads at a stop or a halt. */
export const stopNotice = ({ message }: Finding): string =>
  markFeedback(`Stopped. ${message} Send a message to go on.`);

/** An ordinary finish, with the reason in the reply's text: no client shows the `loopbrake` field. */
export const finishWithNotice = (finding: Finding): NoticeEnding => ({
  notice: stopNotice(finding),
});
