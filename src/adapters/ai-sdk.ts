/** `loopbrake/ai-sdk`: the Vercel AI SDK. */
export { guardSteps } from "./ai-sdk-agent.js";
export { guardMiddleware, throwIfStopped } from "./ai-sdk-model.js";
export { StreamStoppedError } from "./stopped.js";
