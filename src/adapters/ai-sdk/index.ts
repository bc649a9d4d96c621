/** `loopbrake/ai-sdk`: the Vercel AI SDK. */

export { StreamStoppedError } from "../shared/stopped.js";
export { guardSteps } from "./agent.js";
export { guardMiddleware, throwIfStopped } from "./model.js";
