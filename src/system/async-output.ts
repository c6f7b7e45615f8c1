import { fstatSync, write } from 'node:fs';
import { codeOf } from './errors.ts';
import { failureToWrite, writeAllSync } from './output.ts';
import { platform, platformIfChosen } from './platform.ts';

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

/** Writes every byte without blocking the event loop, so deadlines and signals still work behind a slow reader. */
export function writeAll(fd: number, bytes: Uint8Array, destination = 'stdout'): Promise<void> {
  return new Promise((resolve, reject) => {
    // Handing a small write to another thread takes ten times as long as the write.
    if (bytes.length <= SMALL_WRITE && platformIfChosen()?.isWritable(fd)) {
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
        if (error) return reject(failureToWrite(error, destination));
        writesCompleted += 1;
        writeFrom(offset + written);
      });
    };
    return writeFrom(0);
  });
}

/** A shortcut past `writeAll`. It resolves to the bytes sent, and to 0 wherever the ordinary way is needed. */
export async function sendFromFile(fd: number, file: number, position: number, length: number): Promise<number> {
  const sent = await platform().sendFile(fd, file, position, length);
  if (sent > 0) writesCompleted += 1;
  return sent;
}
