import { fstatSync, write, writeSync } from 'node:fs';
import { codeOf, reasonOf } from './errors.ts';
import { linux, linuxIfLoaded } from './linux/system-calls.ts';

// process.stdout and process.stderr are avoided: they make a pipe non-blocking for every process that shares it.
export const STDIN = 0;
export const STDOUT = 1;
export const STDERR = 2;

/** Whoever was reading our output has gone, as `head` does. That is no failure. */
export class ReaderLeft extends Error {}

export class WriteFailure extends Error {
  constructor(destination: string, cause: unknown) {
    super(`cannot write to ${destination}: ${reasonOf(cause)}`);
  }
}

/** After a signal, a reader that takes nothing for this long is not waited for. */
const STALL_MS = 5000;
/** POSIX's PIPE_BUF on Linux: a pipe that has any room takes this much at once. */
const SMALL_WRITE = 4096;

/** Shows whether a reader is still taking data. It is global because one watchdog covers every stream. */
let writesCompleted = 0;

/** Calls back each time that no write has completed for a while. Returns a function that stops it. */
export function whenStalled(callback: () => void): () => void {
  let writesSeen = writesCompleted;
  const timer = setInterval(() => {
    if (writesCompleted === writesSeen) callback();
    writesSeen = writesCompleted;
  }, STALL_MS);
  return () => clearInterval(timer);
}

function failure(error: unknown, destination: string): Error {
  const code = codeOf(error);
  return code === 'EPIPE' || code === 'ECONNRESET' ? new ReaderLeft() : new WriteFailure(destination, error);
}

/** Writes every byte without blocking the event loop, so deadlines and signals still work behind a slow reader. */
export function writeAll(fd: number, bytes: Uint8Array, destination = 'stdout'): Promise<void> {
  return new Promise((resolve, reject) => {
    // Handing a small write to another thread takes ten times as long as the write.
    if (bytes.length <= SMALL_WRITE && linuxIfLoaded()?.isWritable(fd)) {
      writeAllSync(fd, bytes, destination);
      writesCompleted += 1;
      return resolve();
    }
    // Some Nodes write in the background with io_uring, which does not lock an offset that other processes share.
    if (fstatSync(fd).isFile()) {
      writeAllSync(fd, bytes, destination);
      writesCompleted += 1;
      return void setImmediate(resolve);
    }
    const writeFrom = (offset: number): void => {
      if (offset === bytes.length) return resolve();
      write(fd, bytes, offset, bytes.length - offset, null, (error, written) => {
        // Another process has made the descriptor non-blocking.
        if (codeOf(error) === 'EAGAIN') return void setTimeout(writeFrom, 1, offset);
        if (error) return reject(failure(error, destination));
        writesCompleted += 1;
        writeFrom(offset + written);
      });
    };
    return writeFrom(0);
  });
}

/** A shortcut past `writeAll`. It resolves to the bytes sent, and to 0 wherever the ordinary way is needed. */
export async function sendFromFile(fd: number, file: number, position: number, length: number): Promise<number> {
  const sent = (await linux()?.sendFile(fd, file, position, length)) ?? 0;
  if (sent > 0) writesCompleted += 1;
  return sent;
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
      if (codeOf(error) !== 'EAGAIN') throw failure(error, destination);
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

let messageWriter = writeToStderr;

export function writeMessage(data: Uint8Array | string): void {
  messageWriter(data);
}

/** Sends every later message through a writer that keeps it apart from other output. */
export function divertMessages(writer: typeof writeToStderr): void {
  messageWriter = writer;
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
