import { writeSync } from 'node:fs';
import { BadValue } from '../common/problems.ts';
import { codeOf, reasonOf } from './errors.ts';

// process.stdout and process.stderr are avoided: they make a pipe non-blocking for every process that shares it.
export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

/** Whoever was reading our output has gone, as `head` does. That is no failure. */
export class ReaderLeft extends Error {}

class WriteFailure extends Error {
  constructor(destination: string, cause: unknown) {
    super(`cannot write to ${destination}: ${reasonOf(cause)}`);
  }
}

/** Runs a step whose failure is one of writing to `destination`. */
export function writingTo<T>(destination: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw error instanceof BadValue || error instanceof WriteFailure ? error : new WriteFailure(destination, error);
  }
}

export function failureToWrite(error: unknown, destination: string): Error {
  const code = codeOf(error);
  return code === 'EPIPE' || code === 'ECONNRESET' ? new ReaderLeft() : new WriteFailure(destination, error);
}

/** Blocks the thread. The time may be under a millisecond. */
export function pauseFor(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

export function writeAllSync(fd: number, data: Uint8Array | string, destination = 'stdout'): void {
  const bytes = typeof data === 'string' ? Buffer.from(data) : data;
  for (let offset = 0; offset < bytes.length;) {
    try {
      offset += writeSync(fd, bytes, offset);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw failureToWrite(error, destination);
      pauseFor(1);
    }
  }
}

/** A message that cannot be shown must not change the result. */
export function writeToStderr(data: Uint8Array | string): void {
  try {
    writeAllSync(STDERR, data);
  } catch {
    // There is nowhere left to report it.
  }
}

const BATCH_LENGTH = 1 << 15;

/** Streams text to stdout in flat memory. */
export function print(pieces: Iterable<string>): void {
  let batch = '';
  for (const piece of pieces) {
    batch += piece;
    if (batch.length < BATCH_LENGTH) continue;
    writeAllSync(STDOUT, batch);
    batch = '';
  }
  writeAllSync(STDOUT, batch);
}
