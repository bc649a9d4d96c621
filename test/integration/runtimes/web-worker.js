import { smoke } from "./smoke.js";

smoke().then((seen) => postMessage(seen));
