import { fields, type Json } from "../json/read.js";
import type { UpstreamError } from "./protocol.js";

const isErrorStatus = (status: number): boolean =>
  Number.isInteger(status) && status >= 400 && status < 600;

/** Servers that name a status in an error do so in one of these fields, as a number or a string. */
export function statusOf(error: unknown, otherwise = 502): number {
  const { code, status, status_code } = fields(error);
  const named = [code, status, status_code].filter((value) => typeof value !== "object");
  return named.map(Number).find(isErrorStatus) ?? otherwise;
}

/** For an event that has its error under `error`, as the body of a response would. */
export const errorField = ({ error }: Readonly<Json>): UpstreamError | undefined =>
  error ? { status: statusOf(error), body: { error } } : undefined;
