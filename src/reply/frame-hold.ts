import { fields } from "../json/read.js";
import { retext } from "../json/retext.js";
import type { Frame } from "../protocols/framing.js";
import type { Protocol } from "../protocols/protocol.js";
import type { GuardedEvent } from "./event-guard.js";
import { HoldBack, type Holding } from "./hold-back.js";
import type { PassGuard } from "./pass-guard.js";
import type { Receiver } from "./receiver.js";

/** The limit is in bytes of frames, which are some 50 times the size of their text. */
const FRAMES: Holding<Frame> = {
  rewrite(frame, edit) {
    const event = retext(frame.event, edit);
    return event === frame.event ? frame : { ...frame, event, changed: true };
  },
  sizeOf: ({ bytes }) => bytes.length,
  most: 16 * 1024 * 1024,
};

/** Whether a stream has nothing more to say after this frame. */
export const isLastFrame = (protocol: Protocol, { kind, event }: Frame): boolean =>
  kind === "done" || protocol.errorOf(fields(event)) !== undefined;

/** `trim` for one pass of a reply session. */
export class FrameHold {
  readonly #protocol: Protocol;
  readonly #receiver: Receiver;
  readonly #hold: HoldBack<Frame>;

  constructor(protocol: Protocol, pass: PassGuard, receiver: Receiver) {
    this.#protocol = protocol;
    this.#receiver = receiver;
    this.#hold = new HoldBack(pass, { ...FRAMES, takeBack: receiver.takeBack?.bind(receiver) });
  }

  /** The text that the client is left with, in the lane that was trimmed. */
  get kept(): string | undefined {
    return this.#hold.kept;
  }

  /** The frames that may go on, now that this one has been judged. */
  push(frame: Frame, judged: GuardedEvent): Frame[] {
    const hold = this.#hold;
    const loopbrake = judged.cutOffs?.[0]?.finding;
    // The client's reply is not what the model wrote, so the event that ends it says why.
    const told = loopbrake && { event: { ...fields(frame.event), loopbrake }, changed: true };
    const frames = hold.push(told ? { ...frame, ...told } : frame, judged);
    if (!hold.isEmpty && isLastFrame(this.#protocol, frame)) return [...frames, ...hold.release()];
    if (frames.length === 0) this.#receiver.wait?.();
    return frames;
  }

  release(): Frame[] {
    return this.#hold.release();
  }
}
