/**
 * How the chunks of a stream add up. A protocol describes its reply with these foldings, field by
 * field, so that a provider's own fields survive too. None changes a piece or reads one twice,
 * which keeps assembly linear.
 */
import { isRecord } from "../core/checks.js";
import { fields, items, type Json, Verbatim } from "../json/read.js";

export interface Fold {
  add(piece: unknown): void;
  value(): unknown;
}

/** How the pieces of one field add up. */
export type Folding = () => Fold;

const isObject = (value: unknown): value is Json => isRecord(value) && !(value instanceof Verbatim);

/** What a chunk has in a field that it has nothing to say about. */
const isBlank = (piece: unknown): boolean =>
  piece === null || piece === undefined || piece === "" || (Array.isArray(piece) && !piece.length);

/** For a field that only streams have. */
export const omitted: Folding = () => ({ add() {}, value: () => undefined });

export const first: Folding = () => {
  let value: unknown;
  return {
    add(piece) {
      value ||= piece;
    },
    value: () => value,
  };
};

/** For a value that is sent whole, perhaps in every chunk. Objects are overlaid field by field. */
export const last: Folding = () => {
  let value: unknown;
  let overlay: Fold | undefined;
  return {
    add(piece) {
      if (isBlank(piece)) value ??= piece;
      else if (!isObject(piece) || !isObject(value)) [value, overlay] = [piece, undefined];
      else {
        overlay ??= foldOf(record({}), value);
        overlay.add(piece);
      }
    },
    value: () => overlay?.value() ?? value,
  };
};

/** Adding each token to a string leaves a node for each, and flattening those stalls the server. */
const PIECES_JOINED_AT_ONCE = 256;

/** For a string or a list that comes a piece at a time. */
export const joined: Folding = () => {
  let value: unknown;
  const pending: string[] = [];
  const settled = () => {
    if (pending.length) value += pending.splice(0).join("");
    return value;
  };
  return {
    add(piece) {
      if (typeof piece === "string" && typeof value === "string") {
        if (pending.push(piece) === PIECES_JOINED_AT_ONCE) settled();
        return;
      }
      settled();
      if (!Array.isArray(piece)) value = piece ?? value ?? piece;
      else if (Array.isArray(value)) for (const item of piece) value.push(item);
      else value = [...piece];
    },
    value: settled,
  };
};

/** For an unknown field among pieces: it is taken to be in pieces too, unless it never changes. */
export const guessed: Folding = () => {
  const pieces = joined();
  const whole = last();
  let members: Fold | undefined;
  const seen = new Set<string>();
  return {
    add(piece) {
      if (isObject(piece)) {
        members ??= record({}, guessed)();
        members.add(piece);
      } else pieces.add(piece);
      whole.add(piece);
      if (seen.size < 2 && !isBlank(piece)) seen.add(JSON.stringify(piece));
    },
    value: () => (seen.size < 2 ? whole : (members ?? pieces)).value(),
  };
};

/** An object whose fields follow `foldings`, or else `others`. They keep the order they came in. */
export function record(foldings: Record<string, Folding>, others: Folding = last): Folding {
  const known = new Map(Object.entries(foldings));
  return () => {
    let members: Map<string, Fold> | undefined;
    let instead: unknown;
    return {
      add(piece) {
        if (!isObject(piece)) {
          instead = piece;
          return;
        }
        members ??= new Map();
        for (const key of Object.keys(piece)) {
          if (!members.has(key)) members.set(key, (known.get(key) ?? others)());
          members.get(key)?.add(piece[key]);
        }
      },
      value() {
        if (!members) return instead;
        const values = [...members].map(([key, fold]) => [key, fold.value()]);
        return Object.fromEntries(values.filter(([, value]) => value !== undefined));
      },
    };
  };
}

/** Makes, for one list, what names the item that a piece belongs to. */
export type Grouping = () => (piece: Readonly<Json>) => unknown;

export const byIndex: Grouping = () => (piece) => piece.index ?? 0;

/** A piece belongs to the item before it if it `continues` the last piece of that. */
export function inRuns(continues: (piece: Json, before: Json) => boolean): Grouping {
  return () => {
    let before: Json | undefined;
    let count = 0;
    return (piece) => {
      if (!before || !continues(piece, before)) count++;
      before = piece;
      return count;
    };
  };
}

/** A list whose items each come in pieces. */
export function list(item: Folding, grouping: Grouping): Folding {
  return () => {
    const keyOf = grouping();
    const folds = new Map<unknown, Fold>();
    const empty = last();
    return {
      add(pieces) {
        if (items(pieces).length === 0) empty.add(pieces);
        for (const piece of items(pieces)) {
          const key = keyOf(fields(piece));
          if (!folds.has(key)) folds.set(key, item());
          folds.get(key)?.add(piece);
        }
      },
      value: () =>
        folds.size > 0 ? [...folds.values()].map((fold) => fold.value()) : empty.value(),
    };
  };
}

function foldOf(folding: Folding, piece: unknown): Fold {
  const fold = folding();
  fold.add(piece);
  return fold;
}
