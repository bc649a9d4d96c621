export const OPENING = "First I will list the files.\n";
export const BLOCK = "No, that is not quite right; let me think about it again.\n";
export const LOOP = OPENING + BLOCK.repeat(2000);
export const HEALTHY = "The capital of Australia is Canberra, not Sydney. 悉尼更大。";

/** What is left of `LOOP` when it is trimmed, white space at the end aside. */
export const ONCE = (OPENING + BLOCK).trim();

export const tokens = (text: string): string[] => text.match(/.{1,8}/gsu) ?? [];

export async function collect<Item>(stream: AsyncIterable<Item>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const item of stream) items.push(item);
  return items;
}

/** The error with which a promise rejects. */
export const rejection = (promise: PromiseLike<unknown>) =>
  promise.then(
    () => Promise.reject(new Error("It finished normally.")),
    (error) => error,
  );

/** An `onFinding` that keeps the stops. */
export function stopRecorder() {
  const stops = [];
  return { stops, onFinding: (finding) => finding.action === "stop" && stops.push(finding) };
}
