import { THINK_CLOSE, THINK_OPEN } from "../conversation/think.js";
import { fields } from "../json/read.js";
import { retext, type TextEdit } from "../json/retext.js";
import type { Frame } from "../protocols/framing.js";
import type { DeltaReader, Protocol, Reply, Seam } from "../protocols/protocol.js";

/**
 * Leaves out the reasoning that a text begins with, piece by piece. The client's text has had its
 * `</think>` already, and takes whatever follows that for the answer.
 */
export function skipReasoning(inReasoning: boolean): TextEdit {
  let state: "before" | "reasoning" | "answer" = inReasoning ? "reasoning" : "before";
  let held = "";
  return (piece) => {
    if (state === "answer") return piece;
    held += piece;
    for (;;) {
      if (state === "reasoning") {
        const end = held.indexOf(THINK_CLOSE);
        held = end === -1 ? held.slice(-THINK_CLOSE.length) : held.slice(end + THINK_CLOSE.length);
        if (end === -1) return "";
      }
      held = held.trimStart();
      if (!held.startsWith(THINK_OPEN)) break;
      state = "reasoning";
    }
    state = THINK_OPEN.startsWith(held) ? "before" : "answer";
    return state === "answer" ? held : "";
  };
}

/** Follows the second pass of a rescue, and makes its events part of the first one's reply. */
export class SecondPass {
  /** Whether it has given an error, or ended with no answer. */
  failed = false;
  readonly #protocol: Protocol;
  readonly #seam: Seam;
  /** The pass by itself, as the upstream sent it. */
  readonly #own: Reply;
  readonly #reader: DeltaReader;
  readonly #edit: TextEdit | undefined;

  /** `edit` is given each piece of the pass's visible text. */
  constructor(protocol: Protocol, seam: Seam, edit?: TextEdit) {
    this.#edit = edit;
    this.#reader = protocol.createReader();
    this.#protocol = protocol;
    this.#seam = seam;
    this.#own = protocol.createReply({ keepText: false });
  }

  get succeeded(): boolean {
    return !this.failed && this.#own.finished;
  }

  /** The frame as the client is to get it, if at all. `answered` is as of this frame. */
  splice(frame: Frame, answered: boolean): Frame | undefined {
    const { kind, event } = frame;
    if (kind === "invalid" || this.#protocol.errorOf(fields(event))) {
      this.failed = !this.succeeded;
      return undefined;
    }
    if (kind !== "event") return undefined;
    this.#own.add(event);
    this.failed = this.#own.finished && !answered;
    const spliced = this.failed ? undefined : this.#seam.splice(fields(this.#edited(event)));
    return spliced && { ...frame, event: spliced, changed: true };
  }

  #edited(event: unknown): unknown {
    const edit = this.#edit;
    if (!edit) return event;
    const pieces = this.#reader.read(event).filter(({ channel }) => channel === "text");
    return retext(event, (text) =>
      text === pieces[0]?.text && pieces.shift() ? edit(text) : text,
    );
  }
}
