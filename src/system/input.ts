import type { Notifier } from '../common/notifier.ts';
import type { FilePlace } from './spool/space.ts';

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

/** The bytes that attempts have read from a pipe. */
export interface HeldBytes {
  readonly size: number;
  /** How many have been taken from the pipe. That is more than `size` if some could not be kept. */
  readonly taken: number;
  /** Some of the bytes from `position` on. They are valid until the next read. */
  read(position: number): Buffer;
  /** Where a byte is, if it is in a file. */
  placeOf(position: number): FilePlace | undefined;
  keep(chunk: Buffer): void;
  /** Moves the bytes from `start` on to a file of their own, for another process to read, and returns its descriptor. */
  moveToFile(start: number): number;
  clear(): void;
}

export interface PipeUse {
  /** It is stdin, or an argument or a variable names it. Any other may be the caller's own. */
  readonly isMeantForCommand: () => boolean;
  readonly attemptsOverlap: boolean;
  readonly notifier: Notifier;
}
