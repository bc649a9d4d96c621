/**
 * `loopbrake proxy` beside the last release, in alternating turns. The client (this process), the
 * upstream and each proxy are processes of their own on loopback. Name parts to run only those:
 * node bench/proxy.js throughput
 */
import { assembly } from "./proxy/assembly.js";
import { load } from "./proxy/load.js";
import { stopAll } from "./proxy/servers.js";
import { throughput } from "./proxy/throughput.js";

const PARTS = { throughput, assembly, load };
const named = process.argv.slice(2);
const unknown = named.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`there is no part "${unknown}"; there are ${Object.keys(PARTS)}`);

for (const name of named.length ? named : Object.keys(PARTS)) await PARTS[name]().finally(stopAll);
