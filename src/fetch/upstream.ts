/** The caller's request, and the responses to it and to its changed forms. */
import { holdsEvents } from "../protocols/framing.js";
import type { RequestSummary, RequestText } from "../protocols/model-request.js";
import type { UpstreamAnswer } from "../reply/delivery.js";

export interface FetchCall {
  url: URL;
  input: RequestInfo | URL;
  init: RequestInit | undefined;
}

export interface FetchAnswer extends UpstreamAnswer {
  response: Response;
}

/** The body as text, and a call that can be sent although that has been read. */
export async function readCall(call: FetchCall): Promise<[body: string, call: FetchCall]> {
  const { input, init } = call;
  const body = init?.body ?? undefined;
  if (typeof body === "string") return [body, call];
  if (body === undefined) return [input instanceof Request ? await input.clone().text() : "", call];
  // A form's boundary is in a header that only the real `fetch` can write.
  if (body instanceof FormData || body instanceof URLSearchParams) return ["", call];
  const blob = await new Response(body).blob();
  return [await blob.text(), { ...call, init: { ...init, body: blob } }];
}

/** The arguments of a `fetch` for the same call with another target and body. */
export function changedCall(
  { url, input, init }: FetchCall,
  { target, body }: RequestText,
): FetchCall {
  const own = input instanceof Request ? input : undefined;
  const headers = new Headers(init?.headers ?? own?.headers);
  headers.delete("content-length");
  const changed = { ...init, headers, body };
  if (target === url.pathname + url.search) return { url, input, init: changed };
  const moved = new URL(url.origin + target);
  const { method, signal, credentials, redirect } = own ?? {};
  return {
    url: moved,
    input: moved.href,
    init: { method, signal, credentials, redirect, ...changed },
  };
}

/** `assembling` says that the request was changed to ask for a stream. */
export function answerOf(
  response: Response,
  request: RequestSummary,
  assembling: boolean,
): FetchAnswer {
  const { status, headers, body } = response;
  const type = headers.get("content-type") ?? "";
  const asked = request.streaming || assembling;
  const isStream = status === 200 && holdsEvents(request.framing, type, asked);
  const reader = isStream ? body?.getReader() : undefined;
  // Safari's streams are not iterable.
  const next = async () => (await reader?.read()) as IteratorResult<Uint8Array>;
  return {
    response,
    status,
    source: reader && { [Symbol.asyncIterator]: () => ({ next }) },
    // It rejects if the stream has failed, which its reader has heard of already.
    cancel: () => void (reader ?? body)?.cancel().catch(() => {}),
  };
}

/** The upstream's response with another body. */
export function withBody(
  response: Response,
  body: BodyInit,
  status?: number,
  type?: string,
): Response {
  const headers = new Headers(response.headers);
  headers.delete("content-length");
  headers.delete("content-encoding");
  if (type) headers.set("content-type", type);
  const { url, redirected, statusText } = response;
  const head = status === undefined || status === response.status ? { statusText } : { status };
  const made = new Response(body, { ...head, headers });
  return Object.defineProperties(made, { url: { value: url }, redirected: { value: redirected } });
}
