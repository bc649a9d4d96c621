/** `loopbrake/node-llama-cpp`: chat sessions and raw sequences. */
export type { EngineOptions } from "./engine/reply.js";
export { guardSequence } from "./node-llama-cpp-sequence.js";
export { guardSession } from "./node-llama-cpp-session.js";
export { StreamStoppedError } from "./stopped.js";
