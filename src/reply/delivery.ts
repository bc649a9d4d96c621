/** Takes a session through the upstream's answers: the first, and the second if there is a rescue. */
import type { Frame } from "../protocols/framing.js";
import type { Rescue, RescueStyle } from "../protocols/rescue.js";
import { FrameReader, type FrameSettings } from "./frames.js";
import type { ReplySession } from "./session.js";

/** An upstream's response, whatever carries it. */
export interface UpstreamAnswer {
  status: number;
  /** Its bytes, if it is a stream of events. */
  source: AsyncIterable<Uint8Array> | undefined;
  /** Closes the connection, which is what makes a server stop generating. */
  cancel(): void;
}

/** What the proxy does with sockets, and `guardFetch` with web streams. */
export interface Transport extends FrameSettings {
  /** Whether the upstream was asked for a stream that the client did not ask for. */
  assembling: boolean;
  /** Whether the client has gone, so that nothing is owed to it. */
  hasLeft(): boolean;
  /** Sends the client what the receiver has handed on, since `readBytes` more were read. */
  flush(readBytes: number): Promise<void> | undefined;
  /** Sends the second request, if the first can be made into one. */
  askAgain?(rescue: Rescue): Promise<UpstreamAnswer | undefined>;
}

export interface RescueResult {
  /** `unanswered` is a second pass that looped, or ended with no answer. */
  outcome: "answered" | "unanswered" | "refused" | "failed";
  style: RescueStyle;
  status?: number;
  error?: unknown;
}

async function readPass(
  session: ReplySession,
  answer: UpstreamAnswer,
  transport: Transport,
  exact: boolean,
): Promise<void> {
  const frames = new FrameReader(transport, exact);
  const onFrame = (frame: Frame) => session.push(frame);
  try {
    for await (const chunk of answer.source ?? []) {
      if (!frames.push(chunk, onFrame)) return;
      await transport.flush(chunk.length);
    }
    session.finish(frames.rest());
  } finally {
    answer.cancel();
  }
}

/** A rescue that fails leaves the session at its stop. */
async function tryRescue(
  session: ReplySession,
  transport: Transport,
): Promise<RescueResult | undefined> {
  const rescue = session.rescue();
  if (!rescue) return undefined;
  const { style } = rescue;
  try {
    await transport.flush(0);
    const answer = await transport.askAgain?.(rescue);
    if (!answer) return undefined;
    if (!answer.source) {
      answer.cancel();
      return { outcome: "refused", style, status: answer.status };
    }
    session.resume();
    await readPass(session, answer, transport, true);
    return { outcome: session.rescued ? "answered" : "unanswered", style };
  } catch (error) {
    if (transport.hasLeft()) throw error;
    return { outcome: session.rescued ? "answered" : "failed", style, error };
  }
}

/** Runs a reply to its end and closes the session. The receiver's last events are left to flush. */
export async function deliver(
  session: ReplySession,
  answer: UpstreamAnswer,
  transport: Transport,
): Promise<{ outcome: "guarded" | "stopped" | "rescued"; rescue?: RescueResult }> {
  try {
    await readPass(session, answer, transport, transport.assembling);
    const rescue = await tryRescue(session, transport);
    const outcome = session.end();
    return { outcome: session.rescued ? "rescued" : outcome, rescue };
  } finally {
    session.close();
  }
}
