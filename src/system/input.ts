/** What one attempt reads an input from. */
export interface AttemptInput {
  /** Null is /dev/null. */
  readonly fd: number | null;
  /** The attempt has ended. */
  end?(): void | Promise<void>;
}

/** Gives every attempt the same bytes, on one descriptor. Under `--each`, several attempts read at once. */
export interface Input {
  begin(): AttemptInput;
  /** There will be no other attempt. */
  close?(): void;
  /** Some of what has been read cannot be given again. */
  readonly isSpent?: boolean;
}

export const nameOfDescriptor = (fd: number): string => (fd === 0 ? 'stdin' : `descriptor ${fd}`);
