// The findings that the host has yet to take, oldest first.

import { Finding } from "../engine/finding";

let first: Finding | null = null;
let last: Finding | null = null;

export function post(finding: Finding): void {
  finding.next = null;
  if (first) last!.next = finding;
  else first = finding;
  last = finding;
}

export function areFindingsWaiting(): bool {
  return first !== null;
}

/** Returns where its JSON is, or 0 if there is none. */
export function takeFinding(): usize {
  const finding = first;
  if (!finding) return 0;
  const json = finding.toJson();
  first = finding.close();
  return json;
}
