import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { traceIdOf } from "../../src/proxy/trace.js";
import { loopbrake } from "../cli/command.js";
import { playing } from "../support/upstream.js";
import { DIALECTS, LOOP } from "../support/upstream-events.js";
import { setUp, temporaryFolder } from "./support.js";

const traceId = "5e3a90c2d7b14f68a1c04e97b2d8f613";
const span = "7c1d4be09a35f2d8";

test("the trace id is in the log and in a dump that scan opens, and goes upstream", async () => {
  const dumpDir = temporaryFolder();
  const { post, close, logged, upstream } = await setUp(playing({ text: LOOP }), { dumpDir });
  const headers = { traceparent: `00-${traceId}-${span}-01` };
  await (await post(DIALECTS.chat.path, {}, { headers })).text();
  upstream.close();
  await (await post("/v1/embeddings", {}, { headers })).text();
  await close();

  const stop = logged("finding").at(-1);
  expect([stop, ...logged("failure")]).toMatchObject([{ traceId }, { traceId }]);
  expect(JSON.parse(readFileSync(stop.dump, "utf8"))).toMatchObject({ version: 1, traceId });
  expect(loopbrake(["scan", dumpDir])).toMatchObject({ status: 1, stderr: "" });
  expect(upstream.requests[0].headers).toMatchObject(headers);
});

test.each([
  [`00-${traceId}-${span}-00`, traceId],
  [`01-${traceId}-${span}-01-more`, traceId],
  [`00-${traceId}-${span}-01-more`, undefined],
  [`ff-${traceId}-${span}-01`, undefined],
  [`00-${"0".repeat(32)}-${span}-01`, undefined],
  [`00-${traceId}-${"0".repeat(16)}-01`, undefined],
  [`00-${traceId.toUpperCase()}-${span}-01`, undefined],
  [`00-${traceId}-${span}-01, 00-${traceId}-${span}-01`, undefined],
  ["a secret", undefined],
])("the trace id of %s is %s", (header, id) => expect(traceIdOf(header)).toBe(id));
