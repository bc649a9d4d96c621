/** What one harness writes into a conversation. The data is in src/clients/harnesses.ts. */
export interface Harness {
  /** What it adds to a tool's result. None of it comes from the tool, and much differs each time. */
  stamps?: Stamp[];
  /** How it writes a command's exit code into the result: the words before the number. */
  exitCodes?: string[];
  /** How its notes in the user's role begin. Words that a person might also type are left out. */
  notes?: string[];
}

export interface Stamp {
  /** Text that every match holds. Looking for it is far quicker than trying the pattern. */
  mark: string;
  pattern: RegExp;
}
