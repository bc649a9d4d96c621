export default function passBudget(bytes, { maxBytes }) {
  const stop = { action: "stop", start: 0, offset: maxBytes + 1, setting: "maxBytes" };
  return bytes.length > maxBytes ? [{ ...stop, limit: maxBytes }] : [];
}
