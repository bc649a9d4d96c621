import { setTimeout as sleep } from "node:timers/promises";
import { openStream, startUpstream } from "../../support/upstream.js";
import { type Move, ROUTES } from "./wire.js";

/** After this many passes in a turn the model gives up, so that an unguarded loop ends too. */
export const MOST_PASSES = 16;

/** A model on loopback that does as its script says, whatever it is told. */
export async function startModel() {
  let script: (pass: number, request: string) => Move;
  let passes = [];
  let replies = 0;

  function nextMove(request): Move {
    // Clients also ask for titles and summaries, in requests that offer no tool.
    if (!JSON.parse(request.body).tools?.length) return { text: "A short summary." };
    passes.push(request);
    return passes.length > MOST_PASSES
      ? { text: "I give up." }
      : script(passes.length, request.body);
  }

  const { origin } = await startUpstream(async (response, request) => {
    const route = ROUTES.find(({ path }) => path.test(request.url.split("?")[0]));
    if (request.method !== "POST" || !route) return response.writeHead(404).end("{}");
    if (route.refuses?.(JSON.parse(request.body))) {
      const error = { type: "invalid_request_error", message: "The history is not valid." };
      return response.writeHead(400).end(JSON.stringify({ type: "error", error }));
    }
    openStream(response);
    for (const event of route.events(nextMove(request), String(++replies))) {
      if (response.destroyed) return;
      if (event.type) response.write(`event: ${event.type}\n`);
      response.write(`data: ${JSON.stringify(event)}\n\n`);
      await sleep(1);
    }
    response.end(route.last);
  });

  return {
    origin,
    /** Follows a new script, and gives the list that will hold the request for each pass. */
    follow(next: typeof script) {
      script = next;
      passes = [];
      return passes;
    },
  };
}
