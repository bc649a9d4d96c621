import wasm from "loopbrake/kernel.wasm";
import { smoke } from "./smoke.js";

export default { test: async () => console.log(await smoke({ wasm })) };
