/** Returns a getter that makes the value when it is first asked for. */
export function lazily<T extends object | string | number | boolean>(make: () => T): () => T {
  let value: T | undefined;
  return () => (value ??= make());
}
