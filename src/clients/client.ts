import type { ToolResult } from "../core/agent-options.js";
import type { Finding } from "../core/verdict.js";
import type { Json } from "../json/read.js";

/** All that is known of one coding agent. */
export interface Client {
  /** As it is written on the command line. */
  name: string;
  title: string;
  userAgent: RegExp;
  /** How a reply must end, at a stop or a halt, for this client to end its turn and say why. */
  ending(finding: Finding): Ending;
  /** By the client's name for an event: what that event's input says, if it is of use. */
  events: Record<string, (input: Readonly<Json>) => HookEvent | undefined>;
  /** The hook's output for the event of that name. */
  output(answer: Answer, eventName: string): Json;
  setup: Setup;
}

export interface Ending {
  /** The reply's last text, after which it finishes as any other does. */
  notice: string;
}

export interface HookCall {
  id?: string;
  name: string;
  args: unknown;
  /** The client reports no result if this call fails. */
  failsSilently?: boolean;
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
  | ({ kind: "result" } & HookStep)
  /** A round is over. Its steps may include some that no earlier event told of. */
  | { kind: "round"; steps: HookStep[] }
  /** The model made no call. `driven` says that the harness, not a person, asked for this reply. */
  | { kind: "reply"; text: string; driven: boolean }
  | { kind: "compaction" };

/** What the hook wants done about an event. */
export interface Answer {
  /** Keep the tool from running. */
  refuse?: boolean;
  /** End the turn. */
  halt?: boolean;
  /** For the model. */
  feedback?: string;
  /** For the person. */
  message?: string;
}

/** Where the hook is installed: in a settings file that lists commands, or as a plugin. */
export interface Setup {
  form: "settings" | "plugin";
  /** The client's folder in a project, and the one for all of a user's projects. */
  projectFolder: string;
  userFolder(env: NodeJS.ProcessEnv, home: string): string;
  /** Within either folder. */
  file: string;
  /** How the command or the plugin names the project's root on any machine, if it can. */
  projectRoot(project: { isRepository: boolean }): string | undefined;
  /** By event, for those of which only some are wanted. */
  matchers?: Record<string, string>;
  /** What the person must do before the hook runs. */
  nextStep: string;
}
