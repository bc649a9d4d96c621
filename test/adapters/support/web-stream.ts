/** A stream that gives its items only as they are read, and fails at one that is an error. */
export function webStreamOf(items: Iterable<unknown>, cancel?: () => void): ReadableStream {
  const rest = items[Symbol.iterator]();
  return new ReadableStream({
    pull(controller) {
      const { done, value } = rest.next();
      if (done) controller.close();
      else if (value instanceof Error) controller.error(value);
      else controller.enqueue(value);
    },
    cancel,
  });
}
