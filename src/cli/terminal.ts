import { printable } from "../scan/printable.js";

export { printable };

/** JSON that is as safe to print, and parses to the same value. `JSON.stringify` leaves C1 raw. */
export function printableJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).split("\n").map(printable).join("\n");
}
