import { type Browser, chromium } from "playwright-core";
import { findProgram } from "./programs.js";

/** Starts the system's Chromium, headless and with its own network traffic switched off. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({
    executablePath: findProgram("chromium"),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}
