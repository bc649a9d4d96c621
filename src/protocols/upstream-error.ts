import { fields, type Json } from "../json/read.js";
import type { UpstreamError } from "./protocol.js";

/** OpenAI's words for errors. A client retries a 502, and must not retry the first three. */
const LIKELY_STATUSES = new Map<unknown, number>([
  ["context_length_exceeded", 400],
  ["invalid_prompt", 400],
  ["invalid_request_error", 400],
  ["insufficient_quota", 429],
  ["rate_limit_exceeded", 429],
  ["server_error", 500],
]);

const isErrorStatus = (status: number): boolean =>
  Number.isInteger(status) && status >= 400 && status < 600;

/** Servers that name a status in an error do so in one of these fields, as a number or a string. */
export function statusOf(error: unknown): number | undefined {
  const { code, status, status_code } = fields(error);
  const named = [code, status, status_code].filter((value) => typeof value !== "object");
  return named.map(Number).find(isErrorStatus);
}

/** The response that has this body, which holds `error`. */
export function errorResponse(body: Json, error: unknown, otherwise = 502): UpstreamError {
  const { code, type } = fields(error);
  const named = statusOf(error);
  const status = named ?? LIKELY_STATUSES.get(code) ?? LIKELY_STATUSES.get(type) ?? otherwise;
  return { status, body, guessed: named === undefined };
}

/** For an event that has its error under `error`, as the body of a response would. */
export const errorField = ({ error }: Readonly<Json>): UpstreamError | undefined =>
  error ? errorResponse({ error }, error) : undefined;
