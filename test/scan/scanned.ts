import { scan } from "../../src/scan/scan.js";
import { Inputs } from "../../src/transcripts/inputs.js";
import { fileWith } from "./files.js";

/** Each run's result, with the problems and notes among them. */
export async function scanned(paths, options = {}) {
  const all = [];
  for await (const each of scan(new Inputs().read(paths), { options, models: {} }))
    all.push(each.run ?? each);
  return all;
}

export const scanText = async (text, options) => (await scanned([fileWith(text)], options))[0];
