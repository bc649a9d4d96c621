import type { ToolResult } from "../core/agent-options.js";
import type { Finding } from "../core/verdict.js";
import type { Json } from "../json/read.js";

/** All that is known of one coding agent. */
export interface Client {
  /** As it is written on the command line. */
  name: string;
  title: string;
  /** The header by which the proxy knows its requests. */
  signature: [header: string, value: RegExp];
  /** How a reply must end, at a stop or a halt, for this client to end its turn and say why. */
  ending(finding: Finding): NoticeEnding;
  /** By the client's name for an event: what that event's input says, if it is of use. */
  events: Record<string, (input: Readonly<Json>) => HookEvent | undefined>;
  /** The hook's output for the event of that name: one line of JSON, or several. */
  output(answer: HookAnswer, eventName: string): Json | Json[];
  /** For a client whose input may lack the `hook_event_name` and `session_id` that others have. */
  normalize?(input: Readonly<Json>): Json;
  /** For a client that also runs another's hook: whose, and how to know its input there. */
  guest?: { host: string; sent(input: Readonly<Json>): boolean };
  setup: HookSetup;
}

export interface NoticeEnding {
  /** The reply's last text, after which it finishes as any other does. */
  notice: string;
}

export interface HookCall {
  id?: string;
  name: string;
  args: unknown;
  /** The client reports no result if this call fails. */
  failsSilently?: boolean;
  /** A "permission" event may follow, before the tool runs. */
  asksPermission?: boolean;
}

export interface HookStep {
  call: HookCall;
  result: ToolResult;
}

export type HookEvent =
  /** A person spoke. */
  | { kind: "user"; text: string }
  /** A tool is about to run. */
  | { kind: "call"; call: HookCall }
  /** The client asks whether a call that was not refused may run. Its answer can end the turn. */
  | { kind: "permission" }
  | ({ kind: "result" } & HookStep)
  /** Steps of a round, of which no earlier event may have told, and whether that round is over. */
  | { kind: "round"; steps: HookStep[]; over: boolean }
  /** The model made no call. `driven` says that the harness, not a person, asked for this reply. */
  | { kind: "reply"; text: string; driven: boolean }
  | { kind: "compaction" };

/** What the hook wants done about an event. */
export interface HookAnswer {
  /** Keep the tool from running. */
  refuse?: boolean;
  /** End the turn. */
  halt?: boolean;
  /** With a halt: a call of this round has already been refused. */
  afterRefusal?: boolean;
  /** For the model. */
  feedback?: string;
  /** For the person. A client may keep it in the model's history too. */
  message?: string;
  /** How to overrule a halt. For the person alone: a model that read it could spare itself. */
  remedy?: string;
}

/** Where the hook is installed: in a settings file that lists commands, or as a plugin. */
export interface HookSetup {
  form: "grouped" | "flat" | "plugin";
  /** The client's folder in a project, and the one for all of a user's projects. */
  projectFolder: string;
  userFolder(env: NodeJS.ProcessEnv, home: string): string;
  /** Within either folder. */
  file: string;
  /** By event, for those of which only some are wanted. */
  matchers?: Record<string, string>;
  /** What the person must do before the hook runs. */
  nextStep: string;
}
