/** `loopbrake/node-llama-cpp`: chat sessions and raw sequences. */
export type { EngineOptions } from "../shared/engine/reply.js";
export { StreamStoppedError } from "../shared/stopped.js";
export { guardSequence } from "./sequence.js";
export { guardSession } from "./session.js";
