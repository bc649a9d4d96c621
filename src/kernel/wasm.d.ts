declare module "*.wasm" {
  /** Text where the build inlines the file; a module where the runtime imports it. */
  const wasm: string | WebAssembly.Module;
  export default wasm;
}
