// A call as the rules see it.

import type { ToolLimits } from "../../core/agent-options.js";

/**
 * What a call does, more finely than its category says:
 * - `search`: looks for words, so that other words may bring the same hits
 * - `screen`: acts on a page or a screen
 * - `key`: does so in a way that is often repeated, as a key press or a scroll is
 * - `create`: makes a thing, which gets a number
 * - `edit`, `overwrite`: changes a part of a file, or replaces all of it
 * - `handover`: passes the conversation to another agent
 * - `pause`: lets time pass, where another `wait` only asks how a job stands
 * - `reply`: is no call, but a pass that made none
 */
export type CallManner =
  "search" | "screen" | "key" | "create" | "edit" | "overwrite" | "handover" | "pause" | "reply";

/** What is guessed from a call's name and arguments. */
export interface CallKind {
  category: string;
  manner?: CallManner;
  /** The file that it names. */
  path?: string;
  /** Set for a shell call. */
  command?: string;
}

/** A number of calls in each turn that the rules do not see. */
export interface Allowance {
  key: string;
  calls: number;
}

/** Plain JSON, with no content but the tool's name. */
export interface CallPrint extends Pick<CallKind, "category" | "manner"> {
  tool: string;
  id: string;
  shell?: boolean;
  /** A hash of the path that it names. */
  target?: number;
  /** Calls with one operation try the same thing, so the success of one resolves the others. */
  operation: string;
  /** Calls of one batch do the same to different things, so some may fail while it goes well. */
  batch?: string;
  limits?: ToolLimits;
  /** From `allowCalls`. The calls that one selector matches share it. */
  allowance?: Allowance;
}

export const PAUSE: CallKind = { category: "wait", manner: "pause" };

/** The operation of every action on a screen: whichever of them moves it on resolves the rest. */
export const ON_SCREEN = "screen";

export const batchOf = ({ batch, operation }: CallPrint): string => batch ?? operation;

export const isOnScreen = ({ manner }: CallKind): boolean =>
  manner === "screen" || manner === "key";

export const isWrite = ({ manner }: CallKind): boolean =>
  manner === "edit" || manner === "overwrite";
