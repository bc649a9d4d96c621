/**
 * All the work that reads a request's body. It takes and gives plain data, so that it runs the same
 * in a worker thread as in the main one.
 */
import { getHeapStatistics } from "node:v8";
import { LoopbrakeError } from "../core/errors.js";
import { type Config, optionsFor } from "../core/models.js";
import type { Options } from "../core/options.js";
import { halts } from "../core/verdict.js";
import { planRequest, type RequestPlan, type RequestRules } from "../history/request-plan.js";
import { PROTOCOLS } from "../protocols/index.js";
import {
  ModelRequest,
  type RequestRewrite,
  type RequestSummary,
  type RequestText,
} from "../protocols/model-request.js";
import type { Protocol } from "../protocols/protocol.js";
import { type Cause, causeOf } from "./failure.js";
import { applyOverrides } from "./overrides.js";

export interface RequestBytes {
  /** The path and the query. */
  target: string;
  body: Uint8Array;
}

interface BodyJob extends RequestBytes {
  /** Its name. */
  protocol: string;
}

interface PlanJob extends BodyJob, RequestRules {
  config: Config;
  /** The JSON of the request's own options. */
  overrides: string | undefined;
  /** Whether a halt is dumped. */
  dumps: boolean;
}

interface RewriteJob extends BodyJob {
  rewrite: RequestRewrite;
}

/** What to report of a request, and what to send for it. */
export interface Plan extends Pick<RequestPlan, "findings" | "halt" | "assembling"> {
  request: RequestSummary;
  options: Options;
  rewritten?: RequestBytes;
  /** The turn that the agent rules read, as JSON, if a dump needs it. */
  history?: Uint8Array;
  /** Why the agent rules could not run. */
  unguarded?: Cause;
}

/** Why the request's own options were refused. */
interface BadOptions {
  badOptions: string;
}

const encoder = new TextEncoder();

/** About what an empty object takes once it is parsed. */
const VALUE_BYTES = 64;
const MAX_VALUES = Math.floor(getHeapStatistics().heap_size_limit / 2 / VALUE_BYTES);
const [COMMA, BRACKET, BRACE] = encoder.encode(",[{");

/** `JSON.parse` takes the whole process down when it runs out of heap, in any thread. */
function checkFits(body: Uint8Array): void {
  if (body.length <= MAX_VALUES) return;
  let values = 0;
  for (let at = 0; at < body.length; at++) {
    const byte = body[at];
    if (byte === COMMA || byte === BRACKET || byte === BRACE) values++;
  }
  if (values <= MAX_VALUES) return;
  const message = `the request may hold over ${MAX_VALUES} JSON values, too many to read`;
  throw new LoopbrakeError("NO_MEMORY", message);
}

function parse({ protocol, target, body }: BodyJob): ModelRequest {
  checkFits(body);
  const text = Buffer.from(body.buffer, body.byteOffset, body.length).toString();
  const named = PROTOCOLS.find(({ name }) => name === protocol) as Protocol;
  return new ModelRequest(named, { target, body: text });
}

const bytesOf = (text: RequestText | undefined): RequestBytes | undefined =>
  text && { target: text.target, body: encoder.encode(text.body) };

async function plan(job: PlanJob): Promise<Plan | BadOptions> {
  const request = parse(job);
  let options = optionsFor(job.config, request.summary.model);
  try {
    if (job.overrides) options = applyOverrides(options, job.overrides);
  } catch (error) {
    return { badOptions: (error as Error).message };
  }
  const { turn, failure, rewritten, ...planned } = await planRequest(request, options, job);
  const isDumped = job.dumps && !options.redact && planned.findings.some(halts);
  return {
    ...planned,
    request: request.summary,
    options,
    rewritten: bytesOf(rewritten),
    history: isDumped ? encoder.encode(JSON.stringify(turn)) : undefined,
    unguarded: failure ? causeOf(failure) : undefined,
  };
}

export interface Jobs {
  plan: { job: PlanJob; result: Plan | BadOptions };
  rewrite: { job: RewriteJob; result: Pick<Plan, "rewritten"> };
}

const JOBS: { [Name in keyof Jobs]: (job: Jobs[Name]["job"]) => Promise<Jobs[Name]["result"]> } = {
  plan,
  rewrite: async (job) => ({ rewritten: bytesOf(parse(job).rewrite(job.rewrite)) }),
};

export type JobResult<Name extends keyof Jobs> = Jobs[Name]["result"] | { failed: Cause };

export const runJob = <Name extends keyof Jobs>(
  name: Name,
  job: Jobs[Name]["job"],
): Promise<JobResult<Name>> => JOBS[name](job).catch((error) => ({ failed: causeOf(error) }));
