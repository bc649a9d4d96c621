/** Shows the rows that the controls ask for, a page at a time. The address remembers the choice. */
import { type RunRow, rowOf, searchOf, select } from "./query.js";

/** Rows that are not shown are out of the document, so a long list costs the browser nothing. */
const PAGE_ROWS = 100;

interface Parts {
  form: HTMLFormElement;
  list: HTMLElement;
  matches: HTMLElement;
  more: HTMLElement;
}

const number = (value: number) => value.toLocaleString("en-US");

export function pageRuns({ form, list, matches, more }: Parts): void {
  const rows = Array.from(list.querySelectorAll<HTMLDetailsElement>(":scope > .run"), rowOf);
  const fields = [...form.querySelectorAll<HTMLInputElement | HTMLSelectElement>("[name]")];
  const chosen = () =>
    new URLSearchParams(fields.flatMap(({ name, value }) => (value ? [[name, value]] : [])));
  let matching: RunRow[] = [];

  function showPage(): RunRow | undefined {
    const page = matching.slice(list.childElementCount, list.childElementCount + PAGE_ROWS);
    list.append(...page.map(({ element }) => element));
    const left = matching.length - list.childElementCount;
    more.hidden = left === 0;
    more.textContent = `Show ${number(Math.min(left, PAGE_ROWS))} more (${number(left)} left)`;
    return page[0];
  }

  function refresh(): void {
    matching = select(rows, chosen());
    matches.textContent =
      matching.length === rows.length
        ? `All ${number(rows.length)} runs. Open one to see what happened.`
        : `${number(matching.length)} of ${number(rows.length)} runs match.`;
    list.replaceChildren();
    const first = showPage();
    if (first && (matching.length === 1 || first.name === searchOf(chosen())))
      first.element.open = true;
  }

  function followAddress(): void {
    const query = new URLSearchParams(location.hash.slice(1));
    for (const field of fields) field.value = query.get(field.name) ?? "";
    refresh();
  }

  form.addEventListener("input", () => {
    refresh();
    history.replaceState(null, "", `#${chosen()}`);
  });
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", () => showPage()?.element.querySelector("summary")?.focus());
  addEventListener("hashchange", followAddress);
  followAddress();
  list.classList.remove("unpaged");
}
