/** Which rows the controls ask for, and in what order. */

export interface RunRow {
  element: HTMLDetailsElement;
  /** Both in lower case. `text` is all that a search looks at. */
  name: string;
  text: string;
}

/** A verdict with no badge says "no loop", which a search for "loop" must not find. */
const SEARCHED = ".title, .verdict:has(.badge), .gist, .place, .culprit code";

export function rowOf(element: HTMLDetailsElement): RunRow {
  const textOf = (part: Element | null) => part?.textContent?.toLowerCase() ?? "";
  return {
    element,
    name: textOf(element.querySelector(".name")),
    text: Array.from(element.querySelectorAll(SEARCHED), textOf).join("\n"),
  };
}

const { compare } = new Intl.Collator(undefined, { numeric: true });

function sorted(rows: RunRow[], key: string | null): RunRow[] {
  if (!key) return rows;
  if (key === "name") return rows.toSorted((a, b) => compare(a.name, b.name));
  const sign = key === "order" ? 1 : -1;
  return rows
    .map((row) => ({ row, value: sign * Number(row.element.dataset[key]) }))
    .sort((a, b) => a.value - b.value)
    .map(({ row }) => row);
}

export const searchOf = (query: URLSearchParams): string =>
  (query.get("search") ?? "").trim().toLowerCase();

/** A row must hold every word of the search. One whose very name it is comes first. */
export function select(rows: RunRow[], query: URLSearchParams): RunRow[] {
  const search = searchOf(query);
  const words = search.split(/\s+/);
  const [status, kind, rule] = ["status", "kind", "rule"].map((name) => query.get(name));
  const matching = rows.filter(
    ({ element: { dataset }, text }) =>
      words.every((word) => text.includes(word)) &&
      (!status || dataset.status?.split(" ").includes(status)) &&
      (!kind || dataset.kind === kind) &&
      (!rule || dataset.rules?.split(" ").includes(rule)),
  );
  const named = ({ name }: RunRow) => Number(name === search);
  return sorted(matching, query.get("sort")).sort((a, b) => named(b) - named(a));
}
