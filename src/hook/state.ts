/** What the hook remembers of a conversation from one process to the next. */
import { join } from "node:path";
import { fingerprint } from "../agent/fingerprint.js";
import { type AgentGuard, createAgentGuard } from "../agent/guard.js";
import type { AgentSnapshot } from "../core/agent-options.js";
import type { Options } from "../core/options.js";
import { stateFolder } from "../files/folders.js";
import { fields, items, parseJson } from "../json/read.js";
import { type Ledger, newLedger, Rounds } from "./rounds.js";

const VERSION = 1;
/** Of the agents in a conversation, those most recently heard from keep their open round. */
const MAX_LEDGERS = 16;

export const conversationsFolder = (): string => join(stateFolder(), "conversations");

/** The name is a hash, because a client's ids may hold anything. */
export const stateFile = (client: string, ids: unknown[]): string =>
  join(conversationsFolder(), `${client}-${fingerprint(ids)}.json`);

/** Which hook last wrote a conversation's state, for `hook status`. */
export interface Origin {
  /** The folder of the package that ran. */
  copy: string;
  /** The files that its options came from. */
  configs: string[];
  flags: string[];
  project: string;
  /** Installed for the user. It keeps its own state, or a project's hook would count steps twice. */
  user: boolean;
}

/** A ledger with the id of its sub-agent, which is empty for the main agent. */
type AgentLedger = Ledger & { agent: string };

const isEntry = (entry: unknown): entry is AgentLedger => Array.isArray(fields(entry).calls);

export class Conversation {
  readonly #guard: AgentGuard;
  #ledgers: AgentLedger[];

  private constructor(guard: AgentGuard, ledgers: AgentLedger[]) {
    this.#guard = guard;
    this.#ledgers = ledgers;
  }

  static async begin(options: Options): Promise<Conversation> {
    return new Conversation(await createAgentGuard(options), []);
  }

  /** Gives `undefined` if the text is damaged. A later release's state is refused, and so kept. */
  static async restore(text: string, options: Options): Promise<Conversation | undefined> {
    const { version, guard, ledgers } = fields(parseJson(text));
    const newer = new Error("it was written by a later loopbrake; upgrade this one");
    if (Number(version) > VERSION) throw newer;
    if (version !== VERSION || !guard) return undefined;
    try {
      const restored = await createAgentGuard({ ...options, restore: guard as AgentSnapshot });
      return new Conversation(restored, items(ledgers).filter(isEntry));
    } catch {
      const known = (await createAgentGuard()).snapshot().version;
      if (Number(fields(guard).version) > known) throw newer;
      return undefined;
    }
  }

  /** The guard and the rounds of a sub-agent, or with an empty id those of the main agent. */
  agent(id: string): [AgentGuard, Rounds] {
    const ledger = this.#ledgers.find(({ agent }) => agent === id) ?? { agent: id, ...newLedger() };
    const others = this.#ledgers.filter((entry) => entry !== ledger);
    this.#ledgers = [...others, ledger].slice(-MAX_LEDGERS);
    return [id ? this.#guard.child(id) : this.#guard, new Rounds(ledger)];
  }

  save(origin: Origin): string {
    const guard = this.#guard.snapshot();
    return JSON.stringify({ version: VERSION, origin, guard, ledgers: this.#ledgers });
  }
}
