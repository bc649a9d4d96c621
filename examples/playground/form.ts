/** What the two views share: each is a form with a verdict. */
import type { Finding } from "loopbrake";
import { count, write } from "./dom.js";

type Field = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

/** The value of the choice of example, once the user has changed its text. */
export const OWN = "own";

/** A mistake in what was typed. Its message is for the user. */
export class InputError extends Error {}

export const field = (form: HTMLFormElement, name: string) =>
  form.elements.namedItem(name) as Field;

export const presetOf = (form: HTMLFormElement) =>
  field(form, "preset").value === "strict" ? "strict" : "balanced";

export function offerExamples(
  form: HTMLFormElement,
  examples: { title: string }[],
  own: string,
): void {
  const options = examples.map(({ title }, index) => new Option(title, String(index)));
  field(form, "example").append(...options, new Option(own, OWN));
}

/**
 * Keeps the fields for as long as the tab lives, and calls `shown` each time the page appears.
 * The browser's own restoring is off: it changes fields without an event, under a stale verdict.
 */
export function remember(form: HTMLFormElement, shown: (restored: boolean) => void): void {
  addEventListener("pagehide", () => {
    sessionStorage.setItem(form.id, JSON.stringify([...new FormData(form)]));
  });
  addEventListener("pageshow", () => {
    const saved: [string, string][] = JSON.parse(sessionStorage.getItem(form.id) ?? "[]");
    const known = saved.filter(([name]) => form.elements.namedItem(name));
    for (const [name, value] of known) field(form, name).value = value;
    shown(known.length > 0);
  });
}

export interface Shown {
  state: "busy" | "clean" | "warn" | "stop" | "error";
  label: string;
  message: string;
}

export function showVerdict(form: HTMLFormElement, { state, label, message }: Shown): void {
  form.dataset.state = state;
  write(form.querySelector(".verdict strong"), label);
  write(form.querySelector(".verdict span"), message);
}

/** Anything but a mistake of the user's is a fault, and is thrown on. */
export function showInputError(form: HTMLFormElement, error: unknown): void {
  if (!(error instanceof InputError)) throw error;
  showVerdict(form, { state: "error", label: "Cannot run", message: error.message });
}

/** Which setting a finding met, and how far it had been raised. */
export function settingText({ evidence }: Finding, label?: string): string {
  const { setting, limit } = evidence;
  const raised = limit > setting.value ? `, raised here to ${count(limit)}` : "";
  const name = label ? `“${label}” (${setting.name})` : setting.name;
  return `It met the setting ${name}, which is ${count(setting.value)}${raised}.`;
}
