import { fields, items } from "../../json/read.js";
import type { RequestFormat } from "../protocol.js";

/** Vertex has a project and a publisher before the model, and calls a tuned one an endpoint. */
const ROUTE =
  /\/(?:models|tunedModels|endpoints)\/([^:]+?)(?::|%3A)(generateContent|streamGenerateContent)$/i;

function split(target: string): { path: string; query: string[] } {
  const [path = "", ...rest] = target.split("?");
  return { path, query: rest.join("?").split("&").filter(Boolean) };
}

const streams = ({ target }: { target: string }): boolean =>
  split(target).path.endsWith("streamGenerateContent");

const message = (role: string, text: string) => ({ role, parts: [{ text }] });

export const request: RequestFormat = {
  route: ROUTE,
  modelOf: ({ target }) => ROUTE.exec(split(target).path)?.[1] ?? "",
  framingOf: (asked) =>
    streams(asked) && !split(asked.target).query.some((pair) => /^(\$|%24)?alt=sse$/.test(pair))
      ? "json-array"
      : "bare-sse",
  streams,
  asStream({ target, body }) {
    const config = fields(body.generationConfig ?? body.generation_config);
    const modalities = items(config.responseModalities ?? config.response_modalities);
    // A stream cuts sound into pieces that are each a file.
    if (modalities.some((modality) => !/^text$/i.test(String(modality)))) return undefined;
    const { path, query } = split(target);
    const others = query.filter((pair) => !/^(\$|%24)?alt=/.test(pair));
    const streamed = path.replace(/generateContent$/, "streamGenerateContent");
    return { target: `${streamed}?${[...others, "alt=sse"].join("&")}`, edits: [] };
  },
  instructionsOf: (body) => fields(body.systemInstruction ?? body.system_instruction).parts,
  // A thought that is sent back as text is not continued, so no partial message would do.
  continuation: ({ style, reasoning, feedback }) =>
    style === "ask"
      ? {
          messages: [
            ...(reasoning ? [message("model", reasoning)] : []),
            message("user", feedback),
          ],
        }
      : undefined,
};
