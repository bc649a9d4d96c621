/** Changes the model's text in an event of any shape, a protocol's or an SDK's. */

export type TextEdit = (text: string) => string;

/** Only these are looked at, since a short piece of text may well equal a role or a type. */
const TEXT_FIELDS = new Set([
  ...["text", "content", "delta", "response", "refusal"],
  ...["reasoning", "reasoning_content", "thinking", "summary"],
]);

/** A copy, of the same class, with `edit` applied. What it leaves unchanged is not copied. */
export function retext<Value>(value: Value, edit: TextEdit, field = "text"): Value {
  if (typeof value === "string") return TEXT_FIELDS.has(field) ? (edit(value) as Value) : value;
  if (typeof value !== "object" || value === null) return value;
  const changes = Object.entries(value).flatMap(([key, member]) => {
    const edited = retext(member, edit, key);
    return Object.is(edited, member) ? [] : [[key, edited]];
  });
  if (changes.length === 0) return value;
  const blank = Array.isArray(value) ? [] : Object.create(Object.getPrototypeOf(value));
  return Object.assign(blank, value, Object.fromEntries(changes));
}
