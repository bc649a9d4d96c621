/** An SDK's object with some members replaced. It keeps its class, and the original is unchanged. */
export const overriding = <T extends object>(original: T, members: object): T =>
  Object.create(original, Object.getOwnPropertyDescriptors(members));
