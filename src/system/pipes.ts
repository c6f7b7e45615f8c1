import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unlessRefused } from './errors.ts';
import { linux, type Pipe } from './linux/system-calls.ts';

/** The most that Linux lets an ordinary user's pipe hold, and so the size of every buffer that serves one. */
export const CHUNK_SIZE = 1 << 20;
/** A pipe is enlarged once this many bytes have crossed it. */
export const HEAVY_TRAFFIC = 1 << 18;

function makeFifo(): Pipe {
  const makeFolder = (parent: string): string => mkdtempSync(join(parent, 'retryctl-'));
  const folder = unlessRefused(() => makeFolder(tmpdir())) ?? makeFolder('/tmp');
  try {
    const path = join(folder, 'pipe');
    execFileSync('mkfifo', [path], { stdio: 'ignore' });
    // Opening one end blocks until the other is open, so a third descriptor stands in for both.
    const both = openSync(path, constants.O_RDWR);
    const pipe = { read: openSync(path, constants.O_RDONLY), write: openSync(path, constants.O_WRONLY) };
    closeSync(both);
    return pipe;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** A real pipe. Node's own `stdio: 'pipe'` is a socket, which a command cannot open as /dev/stdout. */
export function makePipe(): Pipe {
  return linux()?.pipe() ?? makeFifo();
}

/**
 * Returns a counter of the bytes that cross a pipe, which enlarges the pipe once they are many. A large pipe is
 * several times as fast, but each user may only have a few dozen.
 */
export function growWithTraffic(fd: number): (bytes: number) => void {
  let total = 0;
  return (bytes) => {
    if (total < HEAVY_TRAFFIC && total + bytes >= HEAVY_TRAFFIC) linux()?.growPipe(fd, CHUNK_SIZE);
    total += bytes;
  };
}
