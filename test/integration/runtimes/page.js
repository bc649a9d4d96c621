import { smoke } from "./smoke.js";

const show = (id, seen) => document.getElementById(id).append(seen);

const worker = new Worker(new URL("./web-worker.js", import.meta.url), { type: "module" });
worker.onmessage = ({ data }) => show("worker", data);
smoke().then((seen) => show("page", seen));
