import type { Execution, Operation, SpanMessages } from "./operation.js";

/** The operations of one agent, in the order in which they began. */
export interface Actor {
  /** The span of the agent, or of the tool that called a model. Empty for what lies in neither. */
  id: string;
  /** The actor on whose behalf it acted. */
  parentId?: string;
  /** Its own span, if it is an agent's. */
  invocation?: SpanMessages;
  passes: SpanMessages[];
  executions: Execution[];
}

interface Node {
  id: string;
  parentId: string;
  operation?: Operation;
}

const byTime = (a: Operation, b: Operation): number => Number(a.start - b.start || a.end - b.end);

/** A clock may be too coarse to part two quick passes, but the later one has the longer input. */
const inOrder = (a: SpanMessages, b: SpanMessages): number =>
  Number(a.start - b.start) || a.input.length - b.input.length || byTime(a, b);

/** Two instrumentations may each record one request or call, the one inside the other. */
function repeats(inner: Operation, outer: Operation | undefined): boolean {
  if (inner.role === "tool") return outer?.role === "tool" && outer.name === inner.name;
  return inner.role === "model" && outer?.role === "model";
}

const isOwner = ({ operation }: Node): boolean => operation?.role !== "model";

/** The spans of one trace, which may arrive in any order, and more than once. */
export class SpanTree {
  readonly #nodes = new Map<string, Node>();

  add(node: Node): void {
    this.#nodes.set(node.id || `#${this.#nodes.size}`, node);
  }

  actors(): Actor[] {
    const actors = new Map<string, Actor>();
    const actorOf = (owner: Node | undefined): Actor => {
      const id = owner?.id ?? "";
      const actor = actors.get(id) ?? { id, passes: [], executions: [] };
      actors.set(id, actor);
      return actor;
    };
    for (const node of this.#nodes.values()) {
      const { operation } = node;
      if (!operation) continue;
      const above = this.#operationsAbove(node);
      if (repeats(operation, above[0]?.operation)) continue;
      if (operation.role === "tool") actorOf(above.find(isOwner)).executions.push(operation);
      else if (operation.role === "model") actorOf(above.find(isOwner)).passes.push(operation);
      else actorOf(node).invocation = operation;
    }
    for (const actor of actors.values()) {
      const above = this.#operationsAbove(this.#nodes.get(actor.id));
      const parent = above.find(({ id }) => actors.has(id));
      // A tool that lies in no agent was called by the trace's own actor.
      const inTool = [this.#nodes.get(actor.id), ...above].some(
        (node) => node?.operation?.role === "tool",
      );
      actor.parentId = parent?.id ?? (inTool ? "" : undefined);
      actor.passes.sort(inOrder);
      actor.executions.sort(byTime);
    }
    return [...actors.values()];
  }

  /** Nearest first. A damaged trace may have a span as its own ancestor. */
  #operationsAbove(node: Node | undefined): Node[] {
    const ancestors = new Set<Node>();
    const parentOf = (child?: Node) => child && this.#nodes.get(child.parentId);
    for (let at = parentOf(node); at && at !== node && !ancestors.has(at); at = parentOf(at)) {
      ancestors.add(at);
    }
    return [...ancestors].filter(({ operation }) => operation);
  }
}
