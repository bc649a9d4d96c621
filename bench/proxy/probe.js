/** Loaded into each server, to answer the benchmark's questions about its process. */
import { monitorEventLoopDelay } from "node:perf_hooks";

let delays;

const ANSWERS = {
  cpu() {
    const { user, system } = process.cpuUsage();
    return user + system;
  },
  memory() {
    // Buffers are freed by the collection after the one that finds them dead.
    gc();
    gc();
    const { heapUsed, external, rss } = process.memoryUsage();
    return { live: heapUsed + external, resident: rss };
  },
  "peak memory": () => process.resourceUsage().maxRSS * 1024,
  "watch stalls"() {
    delays = monitorEventLoopDelay({ resolution: 1 });
    return delays.enable();
  },
  "longest stall"() {
    delays.disable();
    return delays.max / 1e6;
  },
};

process.on("message", (question) => {
  if (Object.hasOwn(ANSWERS, question)) process.send(ANSWERS[question]());
});
process.on("disconnect", () => process.exit());
