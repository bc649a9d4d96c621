/** Opening a run: its charts, steps and text are unpacked, and its ending is brought into view. */

async function unpack(holder: HTMLElement): Promise<void> {
  const bytes = Uint8Array.from(atob(holder.dataset.packed ?? ""), (byte) => byte.charCodeAt(0));
  delete holder.dataset.packed;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  // The command escaped every value in this markup, as it did for the rest of the page.
  holder.innerHTML = await new Response(stream).text();
  holder.querySelectorAll(".text").forEach(scrollToLoop);
}

/** Leaves a few lines of what led up to the loop above its start. A budget marks only its stop. */
function scrollToLoop(text: Element): void {
  const start = text.querySelector("mark, .badge") ?? text;
  const depth = start.getBoundingClientRect().top - text.getBoundingClientRect().top;
  text.scrollTop = depth - text.clientHeight / 3;
}

async function copyFlags(button: HTMLButtonElement): Promise<void> {
  await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? "");
  button.textContent = "Copied";
}

/** Shows the run down to its ending. Where that does not fit, the heading that names it wins. */
function reveal(run: Element): void {
  const ending = run.querySelector(":scope > .body > div > :is(.steps, .text)");
  for (const part of [run, ending, run.querySelector(":scope > .body > .cause")]) {
    part?.scrollIntoView({ block: "nearest" });
  }
}

function openStep(cell: SVGElement): void {
  const steps = cell.closest("figure")?.nextElementSibling;
  const step = steps?.querySelector(`[data-step="${cell.dataset.step}"]`);
  for (const details of [step, step?.closest(".fold")]) details?.setAttribute("open", "");
  step?.querySelector("summary")?.focus();
}

export function watchRuns(list: HTMLElement): void {
  async function opened({ target: run }: Event): Promise<void> {
    if (!(run instanceof HTMLDetailsElement && run.matches(".run[open]"))) return;
    const holder = run.querySelector<HTMLElement>(":scope > .body > [data-packed]");
    if (holder) await unpack(holder);
    // A run that a search opened must not scroll the search away.
    if (!document.activeElement?.closest("form")) reveal(run);
  }
  // A toggle does not bubble, but it can be captured.
  list.addEventListener("toggle", opened, { capture: true });
  list.addEventListener("click", ({ target }) => {
    if (target instanceof SVGElement && target.dataset.step) openStep(target);
    else if (target instanceof HTMLButtonElement) void copyFlags(target);
  });
}
