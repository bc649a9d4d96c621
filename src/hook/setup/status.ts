/** Finds out whether an installed hook works, by running it as its client would. */
import { spawnSync } from "node:child_process";
import {
  accessSync,
  constants,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { attempt } from "../../files/errors.js";
import { foldersUp } from "../../files/project.js";
import { readExactly } from "../../files/read.js";
import { fields, parseJson, string } from "../../json/read.js";
import { reason } from "../../transcripts/errors.js";
import { conversationsFolder, type Origin } from "../state.js";
import type { Target } from "../targets.js";
import { hooksIn } from "./install.js";
import { PLUGIN_HEADER } from "./plugin.js";

const PATIENCE_MS = 30_000;

export interface HookStatus {
  /** The person's own commands that run the hook. They may do more, so they are not tried. */
  theirs: string[];
  /** Of the command that `hook install` wrote, if there is one. */
  trial?: { origin?: Origin; problem?: string };
  lastRan?: Date;
}

/** Stands in for opencode, after the text of the plugin. */
const AS_OPENCODE = `
const showToast = async ({ body }) => console.log(JSON.stringify(body));
const plugin = await Loopbrake({ directory: process.env.CLAUDE_PROJECT_DIR, client: { tui: { showToast } } });
await plugin["chat.message"]({ sessionID: "status" }, { parts: [{ text: "Hello" }] });`;

/** The client's conversations in a folder, the latest first. */
function statesIn(folder: string, { client }: Target) {
  return (attempt(() => readdirSync(folder)) ?? [])
    .filter((name) => name.startsWith(`${client.name}-`) && name.endsWith(".json"))
    .map((name) => join(folder, name))
    .flatMap((file) => attempt(() => ({ file, time: statSync(file).mtime })) ?? [])
    .sort((a, b) => Number(b.time) - Number(a.time));
}

const originIn = (file: string): Origin | undefined =>
  attempt(() => JSON.parse(readFileSync(file, "utf8")).origin);

function lastRan(target: Target): Date | undefined {
  return statesIn(conversationsFolder(), target).find(({ file }) => {
    const origin = originIn(file);
    if (!origin || !target.project) return origin?.user;
    return !origin.user && foldersUp(target.project).includes(origin.project);
  })?.time;
}

/** The trial keeps its state elsewhere, so it would not meet this fault. */
function stateProblem(folder = conversationsFolder()): string | undefined {
  if (!existsSync(folder)) return stateProblem(dirname(folder));
  try {
    accessSync(`${folder}/.`, constants.W_OK);
    return undefined;
  } catch (error) {
    return `It cannot keep its state in ${folder}: ${reason(error)}`;
  }
}

function complaintIn(stdout: string, stderr: string): string {
  const { message, systemMessage } = fields(parseJson(stdout));
  const said = string(message ?? systemMessage).replace("[loopbrake] ", "");
  return said || (/^\w*Error\b.*/m.exec(stderr) ?? /.+/.exec(stderr))?.[0] || "It did nothing.";
}

/** Sends the hook a person's message. It works if it then keeps state, which goes in a scratch folder. */
function tryOut(
  target: Target,
  folder: string,
  { command, plugin }: { command?: string; plugin?: string },
) {
  const scratch = mkdtempSync(join(tmpdir(), "loopbrake-status-"));
  const cwd = target.project ?? folder;
  const variables = {
    XDG_STATE_HOME: scratch,
    TMPDIR: scratch,
    TEMP: scratch,
    CLAUDE_PROJECT_DIR: cwd,
  };
  const options = { env: { ...process.env, ...variables }, timeout: PATIENCE_MS };
  const [hook_event_name] = Object.keys(target.client.events);
  const input = JSON.stringify({ hook_event_name, session_id: "status", prompt: "Hello" });
  try {
    const { stdout, stderr, error } = command
      ? spawnSync(command, { ...options, cwd, input, shell: true })
      : spawnSync(process.execPath, ["--input-type=module"], {
          ...options,
          cwd: dirname(target.file),
          input: plugin + AS_OPENCODE,
        });
    const [state] = statesIn(join(scratch, "loopbrake", "conversations"), target);
    if (state) return { origin: originIn(state.file), problem: stateProblem() };
    return { problem: complaintIn(String(stdout ?? ""), `${stderr ?? ""}${error ?? ""}`) };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Gives `undefined` if the target's file holds no hook. `folder` is where a user's hook is tried. */
export function statusOf(target: Target, folder: string): HookStatus | undefined {
  try {
    const text = readExactly(target.file) ?? "";
    const isPlugin = target.client.setup.form === "plugin";
    const { ours, theirs } = hooksIn(target, isPlugin ? "" : text);
    const [command] = ours;
    const plugin = isPlugin && text.includes(PLUGIN_HEADER) ? text : undefined;
    if (!command && !plugin && theirs.length === 0) return undefined;
    return {
      theirs: [...new Set(theirs.map((handler) => handler.command))],
      trial: command || plugin ? tryOut(target, folder, { command, plugin }) : undefined,
      lastRan: lastRan(target),
    };
  } catch (error) {
    return { theirs: [], trial: { problem: reason(error) } };
  }
}
