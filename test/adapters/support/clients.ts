import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import OpenAI from "openai";

/** The real SDKs, talking to a local server. */
export const clientsOf = (origin: string) => ({
  openai: new OpenAI({ baseURL: `${origin}/v1`, apiKey: "none", maxRetries: 0 }),
  anthropic: new Anthropic({ baseURL: origin, apiKey: "none", maxRetries: 0 }),
  genai: new GoogleGenAI({ vertexai: false, apiKey: "none", httpOptions: { baseUrl: origin } }),
});
