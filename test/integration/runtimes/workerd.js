import { smoke } from "./smoke.js";

// Inside a handler, workerd refuses to compile wasm from bytes.
export default { test: async () => console.log(await smoke()) };
